#include "worker/jobs/run_queue.h"

namespace snipgate::worker {

JobPointer RunQueue::begin_turn() {
  JobPointer next;
  for (const JobPointer& job : queued_) {
    const CallerState& caller = callers_[job->request.caller];
    if (caller.running < runs_per_caller_ &&
        !busy_workspaces_.contains({job->request.caller, job->request.workspace}) &&
        (!job->session || job->session->open_jobs.front() == job->request.job_id) &&
        (!next || caller.last_turn < callers_[next->request.caller].last_turn)) {
      next = job;
    }
  }
  if (next) {
    queued_.remove(next);
    next->state = JobState::kRunning;
    CallerState& caller = callers_[next->request.caller];
    ++caller.running;
    caller.last_turn = ++turn_;
    if (!next->request.workspace.empty()) {
      busy_workspaces_.emplace(next->request.caller, next->request.workspace);
    }
  }
  return next;
}

void RunQueue::end_turn(const Job& job) {
  --callers_[job.request.caller].running;
  busy_workspaces_.erase({job.request.caller, job.request.workspace});
}

}  // namespace snipgate::worker
