// One caller's session on the worker. See docs/reference/worker.md#sessions.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "snipgate/session.h"
#include "worker/job_request.h"

namespace snipgate::worker {

// What a session's cells have left. Only the cell whose turn it is changes it.
struct SessionState {
  // The number of the last cell. It counts on after a loss of state.
  std::int64_t cells = 0;
  // Null until a cell starts it.
  std::shared_ptr<Session> interpreter;
  // Whether the next answer must say that the worker has lost the earlier cells' state.
  bool has_untold_loss = false;
  // The size of each input and file that the interpreter holds, to supply it again after a loss.
  std::map<std::string, std::int64_t> input_bytes;
  std::map<std::string, std::int64_t> file_bytes;
  // What its budget was charged.
  std::int64_t used_cells = 0;
  std::int64_t used_ms = 0;
  std::int64_t expires_ms = 0;

  std::int64_t supplied_bytes() const;
};

// Its methods are thread-safe, and only those that end the interpreter wait for a running cell.
class NamedSession {
 public:
  // If the name has had `earlier_cells`, their state is lost.
  NamedSession(const JobRequest& first, std::int64_t earlier_cells,
               std::stop_token workers_membership);

  SessionState state() const;
  // Also renews the expiry.
  void update(SessionState state);
  // Ends the interpreter, and drops what was supplied. The cell after `last_cell` is told.
  void lose_state(std::int64_t last_cell);
  void close() const;

  // Why the request cannot be the next cell, if it names another number or a budget is used up.
  ApiResult<void> check_turn(const JobRequest& request) const;
  Report check(std::string_view source, CheckRequest request) const;

  Json describe() const;

  // Its cells that have not ended, by their job ids, in their order.
  void add_cell(const std::string& job_id);
  void remove_cell(const std::string& job_id);
  std::vector<std::string> open_cells() const;
  bool is_next(const std::string& job_id) const;
  bool is_idle() const;

  const Principal* const caller;
  const std::string name;
  const NamedPolicy* const profile;
  const SessionSettings settings;
  // Once it has stopped, another worker may have the session.
  const std::stop_token membership;

  // The lock on admission guards these two, but `is_deleted` can be read without it.
  // It takes no more cells, and ends with the last that is open.
  std::atomic<bool> is_deleted = false;
  std::vector<Respond> deleting;

 private:
  mutable std::mutex mutex_;
  SessionState state_;
  std::list<std::string> open_cells_;
};

using SessionPointer = std::shared_ptr<NamedSession>;

ApiError no_such_session();
// For a request whose `field` differs from the session's.
ApiError session_mismatch(std::string_view field);

}  // namespace snipgate::worker
