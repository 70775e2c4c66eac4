// The sessions that are open: whose they are, how many there may be, and when they expire.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "worker/jobs/named_session.h"
#include "worker/log.h"
#include "worker/metrics.h"
#include "worker/store/job_store.h"

namespace snipgate::worker {

// Thread-safe. A method that uses the store can throw StoreError.
class SessionRegistry {
 public:
  SessionRegistry(const Settings& settings, JobStore& store, Log& log)
      : settings_(settings), store_(store), log_(log) {}

  // Null if the caller has none of that name.
  SessionPointer find(const Principal& caller, const std::string& name) const;
  std::vector<SessionPointer> all_of(const Principal& caller) const;
  // Also of a session whose state was lost, so that it goes on as it was.
  std::optional<SessionSettings> settings_of(const Principal& caller,
                                             const std::string& name) const;

  // A session has its own copy of its workspace's files, and would undo another writer's changes.
  // One that has yet to read them is no obstacle to a job that `is_starting`.
  ApiResult<void> check_workspace(const JobRequest& request, bool is_starting) const;
  std::optional<ApiError> workspace_in_use(const Principal& caller,
                                           const std::string& workspace) const;

  // These four need the scheduler's lock.
  // Gives a cell's session, which may be new, and null for any other job. It changes nothing.
  ApiResult<SessionPointer> admit(const JobRequest& request) const;
  void add_cell(const SessionPointer& session, const std::string& job_id);
  void remove(const NamedSession& session, std::string_view reason);
  // Removes those that have been idle for too long. They are still to be closed.
  std::vector<SessionPointer> take_expired();

  // Once no cell can run.
  void close_all();
  std::vector<MetricSample> samples() const;

 private:
  std::vector<SessionPointer> all() const;
  ApiResult<void> check_room(const Principal& caller) const;

  const Settings& settings_;
  JobStore& store_;
  Log& log_;
  mutable std::mutex mutex_;
  std::map<std::pair<const Principal*, std::string>, SessionPointer> open_;
  std::atomic<std::uint64_t> expired_ = 0;
};

}  // namespace snipgate::worker
