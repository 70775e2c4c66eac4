// Writes the end of a job in one transaction: its record, its answer, its files and its budgets.
#pragma once

#include <string>

#include "snipgate/run.h"
#include "worker/store/job_lookup.h"
#include "worker/store/open_record.h"
#include "worker/store/store.h"

namespace snipgate::worker {

struct Ending {
  const RunResult& result;
  const Json& outcome;
  const std::string& response;
  // Without it, the job's id can be used again.
  bool keeps_id;
};

// For a job in this worker's memory. Throws LeaseLost, and records nothing, if it is ours no
// longer.
void close_own_job(Store& store, const OpenRecord& record, const Ending& ending,
                   const std::string& session_description);
// For a job that no worker has in its memory. False if it has changed since it was read.
bool close_stored_job(Store& store, const UnfinishedJob& job, const Ending& ending);
// Takes a held cell from its owner, so that any worker can release it.
void leave_held_in_store(Store& store, const UnfinishedJob& job);

}  // namespace snipgate::worker
