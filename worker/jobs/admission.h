// Takes a caller's requests about a job: to run it, to show its state, or to cancel it. The job may
// be in this worker's memory, in another's, or only in the store.
#pragma once

#include <string>

#include "worker/jobs/recovery.h"
#include "worker/jobs/scheduler.h"
#include "worker/jobs/session_registry.h"

namespace snipgate::worker {

// Thread-safe. A method can throw StoreError, and has then not called `respond`.
class Admission {
 public:
  Admission(Runner runner, Store& store, JobStore& jobs, SessionRegistry& sessions,
            Scheduler& scheduler, Recovery& recovery, JobLog log)
      : runner_(std::move(runner)),
        store_(store),
        jobs_(jobs),
        sessions_(sessions),
        scheduler_(scheduler),
        recovery_(recovery),
        log_(log) {}

  // It takes `memory` for a job that this worker keeps. It gives false, and has not responded, if
  // another worker has just taken the job's id or its session; then read the request again.
  bool submit(JobRequest request, QuotaLease& memory, const Respond& respond);
  Response status(const Principal& caller, const std::string& job_id);
  // Responds when the job has ended.
  void cancel(const Principal& caller, const std::string& job_id, const Respond& respond);

 private:
  // Nothing if the job's id is free.
  std::optional<Response> response_to_repeat(const JobRequest& request);
  ApiResult<std::optional<OpenRecord>> admit(Job& job, bool is_held);

  const Runner runner_;
  Store& store_;
  JobStore& jobs_;
  SessionRegistry& sessions_;
  Scheduler& scheduler_;
  Recovery& recovery_;
  const JobLog log_;
};

}  // namespace snipgate::worker
