// Finds jobs in the store, whichever worker has them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "worker/peer.h"
#include "worker/store/database.h"
#include "worker/store/open_record.h"

namespace snipgate::worker {

struct UnfinishedJob {
  // It has an `approval_id` if it is held.
  OpenRecord record;
  // In JSON.
  std::string findings;
  // Empty for a held run that waits in the store alone.
  std::string owner_id;
  // Unset if it has none, or that is gone.
  std::optional<Peer> owner;
  // Whether it is a held cell that cannot run without its worker.
  bool needs_state = false;

  bool is_held() const { return !record.approval_id.empty(); }
  bool waits_in_store() const { return is_held() && owner_id.empty(); }
  bool is_elsewhere(const std::string& worker_id) const { return owner && owner_id != worker_id; }
};

struct StoredJob {
  // Empty if the job never started, so that its id can be used again.
  std::string fingerprint;
  // The body of its response. Unset until it has ended, and once that has expired.
  std::optional<std::string> response;
  std::optional<UnfinishedJob> unfinished;
};

std::optional<StoredJob> find_job(Database& database, const std::string& caller,
                                  const std::string& job_id);
bool is_job_id_taken(Database& database, const std::string& caller, const std::string& job_id);
// Whether another record with its job id has started, or is about to. Only an import makes two.
bool has_twin_run(Database& database, const OpenRecord& record);

// Those of this worker, and those whose owner is gone.
std::vector<UnfinishedJob> own_and_orphaned_jobs(Database& database, const std::string& worker_id);
// Nothing once it has expired.
std::optional<UnfinishedJob> find_held_job(Database& database, const std::string& approval_id);
std::optional<UnfinishedJob> find_held_cell(Database& database, const std::string& caller,
                                            const std::string& session);
std::vector<UnfinishedJob> expired_held_jobs(Database& database);

}  // namespace snipgate::worker
