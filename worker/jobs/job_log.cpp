#include "worker/jobs/job_log.h"

#include "snipgate/render.h"
#include "worker/jobs/job_response.h"

namespace snipgate::worker {

void JobLog::held(const OpenRecord& record) const {
  log_->write(
      "info", "held",
      {{"caller", record.caller}, {"job_id", record.job_id}, {"approval_id", record.approval_id}});
}

void JobLog::ended(const OpenRecord& record, const JobResult& result) const {
  const RunResult& run = result.run;
  metrics_->count_run(record.profile, status_name(run.status), result.wait_ms / 1000,
                      run.timings.total_ms / 1000);
  log_->write("info", "job",
              with_cell({{"record", record.id},
                         {"caller", record.caller},
                         {"job_id", record.job_id},
                         {"profile", record.profile},
                         {"status", status_name(run.status)},
                         {"error", run.error ? Json(run.error->type) : Json()}},
                        record.session, record.cell));
}

void JobLog::recovered(const OpenRecord& record) const {
  log_->write("warning", "recovered",
              {{"record", record.id},
               {"caller", record.caller},
               {"job_id", record.job_id},
               {"started", record.time_limit.has_value()}});
}

void JobLog::fault(const OpenRecord& record, const std::exception& error) const {
  log_->write("error", "fault", {{"job_id", record.job_id}, {"message", error.what()}});
}

}  // namespace snipgate::worker
