// Lists, releases, rejects and expires held runs. A held cell is in the memory of its session's
// worker; any other held run is only in the store, and runs on the worker that releases it.
#pragma once

#include <atomic>
#include <string>

#include "worker/jobs/recovery.h"
#include "worker/jobs/scheduler.h"
#include "worker/jobs/session_registry.h"

namespace snipgate::worker {

// Thread-safe. Throws StoreError.
class Approvals {
 public:
  Approvals(const Auth& auth, Store& store, JobStore& jobs, SessionRegistry& sessions,
            Scheduler& scheduler, Recovery& recovery)
      : auth_(auth),
        store_(store),
        jobs_(jobs),
        sessions_(sessions),
        scheduler_(scheduler),
        recovery_(recovery) {}

  Response list();
  // A run that is read from the store counts against `memory`, and takes it.
  Response decide(const Principal& approver, const std::string& approval_id, bool releases,
                  QuotaLease& memory);
  // Ends those that have expired.
  void clean_up();
  // As of the last `clean_up`.
  MetricSample sample() const;

 private:
  using AdmissionLock = std::unique_lock<std::mutex>;

  // Each of these gives false if the run is no longer held.
  bool end(UnfinishedJob held, const JobResult& result, AdmissionLock admission);
  ApiResult<bool> release_cell(const UnfinishedJob& held, const std::string& approver);
  ApiResult<bool> release_from_store(const UnfinishedJob& held, const std::string& approver,
                                     QuotaLease& memory);
  // The job as this worker would run it, or null if the approval does not cover that.
  ApiResult<JobPointer> restore(const UnfinishedJob& held, HeldRequest stored);

  const Auth& auth_;
  Store& store_;
  JobStore& jobs_;
  SessionRegistry& sessions_;
  Scheduler& scheduler_;
  Recovery& recovery_;
  std::atomic<std::uint64_t> count_ = 0;
};

}  // namespace snipgate::worker
