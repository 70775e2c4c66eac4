// Keeps slow and silent clients from using a worker up. The HTTP library only times silence, which
// a client that sends a byte now and then never reaches.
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

// A connection goes by its descriptor, which stays open until `closed` has returned.
class Connections {
 public:
  Connections(std::size_t most, std::chrono::seconds patience);

  // Near the limit, this closes the connection that has the least claim to its place.
  void opened(int socket);
  // A request's head has come. It is `trusted` with a valid token, and `busy` if it was given one
  // of its principal's places.
  void began(int socket, bool trusted, bool busy);
  // The client has to send or take this many more bytes.
  void allow_for(int socket, std::uint64_t bytes);
  void working(int socket);
  void answering(int socket, std::uint64_t bytes, bool body_is_unread);
  void finished(int socket);
  void closed(int socket);

  std::size_t count() const;
  // Requests with a place that have not been answered in full.
  std::size_t busy() const;
  std::uint64_t cut_off() const;

 private:
  struct State {
    // When it was opened or, if it is trusted, last used.
    Clock::time_point since;
    Clock::time_point deadline;
    bool trusted = false;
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

  const std::size_t most_;
  const std::chrono::seconds patience_;
  mutable std::mutex mutex_;
  std::map<int, State> states_;
  std::size_t being_cut_ = 0;
  std::uint64_t cut_off_ = 0;
  std::vector<Lingering> arrivals_;
  std::size_t lingering_ = 0;
  std::jthread watcher_;
};

}  // namespace snipgate::worker
