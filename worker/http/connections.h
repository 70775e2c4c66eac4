// Closes the connections of slow and idle clients. The HTTP library has only an idle timeout, which
// a client avoids by sending a byte now and then.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "base/descriptor.h"

namespace snipgate::worker {

// A connection is identified by its socket, which stays open until `closed` has returned.
class Connections {
 public:
  Connections(std::size_t limit, std::chrono::seconds timeout);

  // Near the limit, this closes another connection to make room.
  void opened(int socket);
  // A request's head has arrived. It is `authenticated` with a valid token, and `busy` if it holds
  // a slot.
  void request_began(int socket, bool authenticated, bool busy);
  // Allows time for this many more bytes.
  void extend_deadline(int socket, std::uint64_t bytes);
  void suspend_deadline(int socket);
  void responding(int socket, std::uint64_t bytes, bool body_is_unread);
  void request_finished(int socket);
  void closed(int socket);

  std::size_t count() const;
  // The requests that hold a slot and whose response has not been sent in full.
  std::size_t busy() const;
  std::uint64_t cut_count() const;

 private:
  struct State {
    // When it was opened or, if it is authenticated, last used.
    Clock::time_point since;
    Clock::time_point deadline;
    bool authenticated = false;
    bool busy = false;
    // Whether the client may still be sending when we close.
    bool may_be_sending = true;
    bool cut = false;
  };
  struct Lingering {
    Descriptor socket;
    Clock::time_point deadline;
  };

  void cut(int socket, State& state);
  void watch(const std::stop_token& stop);

  const std::size_t limit_;
  const std::chrono::seconds timeout_;
  mutable std::mutex mutex_;
  std::map<int, State> states_;
  std::size_t being_cut_ = 0;
  std::uint64_t cut_count_ = 0;
  std::vector<Lingering> new_lingering_;
  std::size_t lingering_count_ = 0;
  std::jthread watcher_;
};

}  // namespace snipgate::worker
