// What the store knows of sessions: which worker has each open one, and the last cell of each that
// its caller has not deleted. Call those that write with the caller locked.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "worker/job_request.h"
#include "worker/peer.h"
#include "worker/store/database.h"
#include "worker/store/open_record.h"

namespace snipgate::worker {

// What is known of a session after its state has gone.
struct StoredSession {
  SessionSettings settings;
  std::int64_t cells = 0;
};

// For the cell that opens a session on this worker.
struct SessionOpening {
  // As `find_session` gave it.
  std::int64_t earlier_cells = 0;
  std::string description;
};

// The workspace that keeps a session's files. Empty if they are not kept.
std::string workspace_of_session(const std::string& name, const SessionSettings& settings);
// The same for any job.
std::string workspace_for(const JobRequest& request);

// Nothing if the name has had no cell since `forget_session`.
std::optional<StoredSession> find_session(Database& database, const std::string& caller,
                                          const std::string& name);
// Nothing unless a worker other than `worker_id` has it open.
std::optional<Peer> session_elsewhere(Database& database, const std::string& caller,
                                      const std::string& name, const std::string& worker_id);
// As `workspace_of_session`, also after its state has gone. Nothing for an unknown session.
std::optional<std::string> find_session_workspace(Database& database, const std::string& caller,
                                                  const std::string& name);
// Each of the caller's open sessions on any worker, by name, as of its last cell.
Json session_descriptions(Database& database, const std::string& caller);
// The caller and the name of each.
std::vector<std::pair<std::string, std::string>> sessions_of_worker(Database& database,
                                                                    const std::string& worker_id);

// A session has its own copy of its workspace's files, and would undo another writer's changes.
// One that has yet to read them is no obstacle to a writer that `is_starting`.
ApiResult<void> check_no_session_has(Database& database, const std::string& caller,
                                     const std::string& workspace,
                                     const std::string& writers_session = "",
                                     bool is_starting = false);

// For a caller, or a worker, that may have no more than `limit`.
tl::unexpected<ApiError> too_many_sessions(std::int64_t limit, bool is_callers_limit);
// Whether the caller may open one more, by the limit on all workers together.
ApiResult<void> check_session_count(Database& database, const std::string& caller,
                                    const Settings& settings);
// Any other worker that has room for a session of the caller, if its settings are these.
std::optional<Peer> worker_with_room(Database& database, const std::string& caller,
                                     const Settings& settings, const std::string& worker_id);

// False if another worker has the session, or has run a cell of it since it was looked up.
bool open_session(Database& database, const JobRequest& request, const SessionOpening& opening,
                  const std::string& worker_id);
void record_cell(Database& database, const OpenRecord& record, const SessionSettings& settings,
                 std::int64_t cell);
void describe_session(Database& database, const OpenRecord& record, const std::string& description);
// Its files stay, and its next cell is told that the state is lost. False if it was not that
// worker's.
bool close_session(Database& database, const std::string& caller, const std::string& name,
                   const std::string& worker_id);
void remove_session_files(Database& database, const std::string& caller, const std::string& name);
// Whoever deletes a session knows that its state is gone, so no later cell is told.
void forget_session(Database& database, const std::string& caller, const std::string& name);

}  // namespace snipgate::worker
