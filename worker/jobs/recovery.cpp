#include "worker/jobs/recovery.h"

#include "worker/jobs/job_failures.h"
#include "worker/jobs/job_response.h"
#include "worker/store/job_closing.h"
#include "worker/store/stored_json.h"

namespace snipgate::worker {

bool Recovery::is_lost(const UnfinishedJob& job) const {
  return !job.waits_in_store() && !job.is_elsewhere(store_.worker_id()) &&
         !scheduler_.has(job.record);
}

bool Recovery::close(UnfinishedJob& job, const JobResult& result, bool keeps_id) {
  const Principal* caller = auth_.caller(job.record.caller);
  job.record.budget = caller != nullptr ? &caller->budget : nullptr;
  const RenderedResult rendered = render_result(result, job.record);
  return close_stored_job(store_, job, {result.run, rendered.outcome, rendered.response, keeps_id});
}

bool Recovery::recover(UnfinishedJob job) {
  if (!is_lost(job)) {
    return false;
  }
  if (job.is_held() && !job.needs_state) {
    leave_held_in_store(store_, job);
    return true;
  }
  // A job that had started may have had effects, so it keeps its id.
  const bool started = job.record.time_limit.has_value();
  if (close(job,
            started ? interrupted(job.record)
                    : not_started("The worker stopped before this run started."),
            started)) {
    log_.recovered(job.record);
  }
  return true;
}

void Recovery::sweep() {
  std::vector<UnfinishedJob> jobs = own_and_orphaned_jobs(*store_.connect(), store_.worker_id());
  for (UnfinishedJob& job : jobs) {
    // Nearly always it is not, and the lock is then not needed.
    if (is_lost(job)) {
      const auto admission = scheduler_.lock_admission();
      recover(std::move(job));
    }
  }
}

std::optional<StoredJob> Recovery::find_job(const Principal& caller, const std::string& job_id) {
  while (true) {
    std::optional<StoredJob> job = worker::find_job(*store_.connect(), caller.name, job_id);
    if (!job || !job->unfinished || !recover(*job->unfinished)) {
      return job;
    }
  }
}

bool Recovery::end_held(UnfinishedJob job, JobResult result) {
  result.stored_findings = stored_json(job.findings);
  const bool has_ended = close(job, result, true);
  if (has_ended) {
    log_.ended(job.record, result);
  }
  return has_ended;
}

}  // namespace snipgate::worker
