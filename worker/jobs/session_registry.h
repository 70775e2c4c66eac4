// The sessions that are open on this worker, and how many there may be.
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
#include "worker/store/sessions.h"
#include "worker/store/store.h"

namespace snipgate::worker {

// Thread-safe. A method that uses the store can throw StoreError.
class SessionRegistry {
 public:
  SessionRegistry(const Settings& settings, Store& store, Log& log)
      : settings_(settings), store_(store), log_(log) {}

  // Null if the caller has none of that name here.
  SessionPointer find(const std::string& caller, const std::string& name) const;
  // Nothing unless another worker has it. It asks the store only if that is shared, and the session
  // is not surely here.
  std::optional<Peer> find_elsewhere(const Principal& caller, const std::string& name) const;
  // For a session that this worker has no room for.
  std::optional<Peer> find_room_elsewhere(const Principal& caller) const;
  // Also those that another worker may have taken over.
  std::vector<SessionPointer> all() const;
  // Also of a session whose state was lost, so that it goes on as it was.
  std::optional<SessionSettings> settings_of(const Principal& caller,
                                             const std::string& name) const;

  // These three need the lock on admission.
  // Gives a cell's session, which may be new. It changes nothing.
  ApiResult<SessionPointer> admit(const JobRequest& request) const;
  // Nothing if it is open already.
  std::optional<SessionOpening> opening_of(const SessionPointer& session) const;
  void add_cell(const SessionPointer& session, const std::string& job_id);

  void remove(const SessionPointer& session, std::string_view reason);
  std::vector<MetricSample> samples() const;

 private:
  ApiResult<void> check_room(const Principal& caller) const;

  const Settings& settings_;
  Store& store_;
  Log& log_;
  mutable std::mutex mutex_;
  // A name is here twice only while the earlier session, whose membership has stopped, is ending.
  std::multimap<std::pair<std::string, std::string>, SessionPointer> open_;
  std::uint64_t expired_ = 0;
};

}  // namespace snipgate::worker
