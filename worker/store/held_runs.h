// Runs that wait for an approver. The store has all that each needs to run, so it outlasts its
// worker, and any other can release it. Call those that write with the caller locked.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "worker/job_request.h"
#include "worker/store/database.h"
#include "worker/store/open_record.h"

namespace snipgate::worker {

struct RunToHold {
  // From `pack_request`.
  std::string request;
  bool needs_state = false;
  // What an approver sees, in JSON.
  std::function<std::string(const OpenRecord&)> show;
};

struct HeldRequest {
  // Without its caller and its profile.
  JobRequest request;
  std::string policy_digest;
  Json files_to_approve;
  std::size_t bytes = 0;
};

std::string pack_request(const JobRequest& request);

// With several callers, one may hold half of `limit`, and each can always hold one.
ApiResult<void> check_room_to_hold(Database& database, const std::string& caller,
                                   std::int64_t limit, bool has_several_callers);
// Sets the record's `expires_ms`. It must have its `approval_id`.
void add_held_run(Database& database, OpenRecord& record, const RunToHold& run,
                  std::int64_t seconds);
// False if it was not held.
bool remove_held_run(Database& database, std::int64_t record);

// Nothing if it is not held.
std::optional<HeldRequest> load_held_request(Database& database, const OpenRecord& record);
// What `show` gave for each that has not expired, the oldest first.
std::vector<std::string> shown_held_runs(Database& database);
std::int64_t count_held_runs(Database& database);

}  // namespace snipgate::worker
