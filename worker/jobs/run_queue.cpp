#include "worker/jobs/run_queue.h"

namespace snipgate::worker {

void RunQueue::add(const JobPointer& job) {
  queued_.push_back(job);
  if (job->record.turn != 0) {
    workspace_turns_[{job->request.caller, job->request.workspace}].insert(job->record.turn);
  }
}

bool RunQueue::remove(const JobPointer& job) {
  if (queued_.remove(job) == 0) {
    return false;
  }
  postponed_.erase(job.get());
  leave_workspace(*job);
  return true;
}

void RunQueue::leave_workspace(const Job& job) {
  const auto turns = workspace_turns_.find({job.request.caller, job.request.workspace});
  if (turns != workspace_turns_.end() && turns->second.erase(job.record.turn) > 0 &&
      turns->second.empty()) {
    workspace_turns_.erase(turns);
  }
}

bool RunQueue::may_run(const Job& job, Clock::time_point now) {
  const JobRequest& request = job.request;
  return callers_[request.caller].running < runs_per_caller_ && job.not_before <= now &&
         (job.record.turn == 0 ||
          *workspace_turns_.at({request.caller, request.workspace}).begin() == job.record.turn) &&
         (!job.session || job.session->is_next(request.job_id));
}

JobPointer RunQueue::begin_turn() {
  const Clock::time_point now = Clock::now();
  JobPointer next;
  for (const JobPointer& job : queued_) {
    if ((!next ||
         callers_[job->request.caller].last_turn < callers_[next->request.caller].last_turn) &&
        may_run(*job, now)) {
      next = job;
    }
  }
  if (next) {
    queued_.remove(next);
    postponed_.erase(next.get());
    running_.insert(next.get());
    CallerState& caller = callers_[next->request.caller];
    ++caller.running;
    caller.last_turn = ++turn_;
  }
  return next;
}

void RunQueue::postpone(const JobPointer& job) {
  running_.erase(job.get());
  --callers_[job->request.caller].running;
  job->not_before = Clock::now() + kRetryInterval;
  queued_.push_front(job);
  postponed_.insert(job.get());
}

void RunQueue::end_turn(const Job& job) {
  if (running_.erase(&job) > 0) {
    --callers_[job.request.caller].running;
    leave_workspace(job);
  }
}

}  // namespace snipgate::worker
