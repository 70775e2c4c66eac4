// What the log and the metrics say of a job.
#pragma once

#include <exception>

#include "worker/job_result.h"
#include "worker/log.h"
#include "worker/metrics.h"
#include "worker/store/open_record.h"

namespace snipgate::worker {

class JobLog {
 public:
  JobLog(Log& log, Metrics& metrics) : log_(&log), metrics_(&metrics) {}

  void held(const OpenRecord& record) const;
  void ended(const OpenRecord& record, const JobResult& result) const;
  void recovered(const OpenRecord& record) const;
  void fault(const OpenRecord& record, const std::exception& error) const;

 private:
  Log* log_;
  Metrics* metrics_;
};

}  // namespace snipgate::worker
