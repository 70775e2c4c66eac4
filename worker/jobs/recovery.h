// Ends the jobs that no worker has in its memory: those whose owner is gone, those of this worker
// whose end it could not record, and held runs.
#pragma once

#include <optional>
#include <string>

#include "worker/config/auth.h"
#include "worker/jobs/scheduler.h"
#include "worker/store/job_lookup.h"

namespace snipgate::worker {

// Thread-safe. Throws StoreError.
class Recovery {
 public:
  Recovery(const Auth& auth, Store& store, Scheduler& scheduler, JobLog log)
      : auth_(auth), store_(store), scheduler_(scheduler), log_(log) {}

  // Recovers every lost job.
  void sweep();

  // These need the lock on admission.
  // False if the job is not lost. Otherwise the store has changed, so look the job up again.
  bool recover(UnfinishedJob job);
  // As `worker::find_job`, but it recovers a lost job first.
  std::optional<StoredJob> find_job(const Principal& caller, const std::string& job_id);
  // For a held run that waits in the store. False if another worker has decided it meanwhile.
  bool end_held(UnfinishedJob job, JobResult result);

 private:
  bool is_lost(const UnfinishedJob& job) const;
  bool close(UnfinishedJob& job, const JobResult& result, bool keeps_id);

  const Auth& auth_;
  Store& store_;
  Scheduler& scheduler_;
  const JobLog log_;
};

}  // namespace snipgate::worker
