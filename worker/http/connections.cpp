#include "worker/http/connections.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

namespace snipgate::worker {
namespace {

// Longer than a proxy keeps an idle connection, so that the proxy is the one to close it.
constexpr std::chrono::seconds kIdleTime{75};
constexpr std::uint64_t kMinBytesPerSecond = std::uint64_t{128} << 10U;
constexpr std::size_t kMaxLingering = 128;

std::chrono::microseconds time_for(std::uint64_t bytes) {
  return std::chrono::microseconds(bytes * 1'000'000 / kMinBytesPerSecond);
}

// False when the client has closed its side.
bool discard_input(const Descriptor& socket) {
  constexpr std::size_t kMaxBytes = std::size_t{4} << 20U;
  const ssize_t size = recv(socket.get(), nullptr, kMaxBytes, MSG_DONTWAIT | MSG_TRUNC);
  return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

}  // namespace

Connections::Connections(std::size_t limit, std::chrono::seconds timeout)
    : limit_(limit),
      timeout_(timeout),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

// The library then sees the end of the stream, and closes the descriptor itself.
void Connections::cut(int socket, State& state) {
  shutdown(socket, SHUT_RDWR);
  state.cut = true;
  ++being_cut_;
  ++cut_count_;
}

void Connections::opened(int socket) {
  const std::lock_guard lock(mutex_);
  if (states_.size() - being_cut_ >= limit_ - limit_ / 8) {
    // Prefer one that has sent no token for a second, then an idle one, then a new one.
    const Clock::time_point recently = Clock::now() - std::chrono::seconds(1);
    auto& [victim, state] = *std::ranges::min_element(states_, {}, [recently](const auto& entry) {
      const State& it = entry.second;
      return std::tuple(it.cut || it.busy,
                        it.authenticated      ? 1
                        : it.since < recently ? 0
                                              : 2,
                        it.since);
    });
    if (!state.cut && !state.busy) {
      cut(victim, state);
    }
  }
  states_[socket] = {Clock::now(), Clock::now() + timeout_};
}

void Connections::request_began(int socket, bool authenticated, bool busy) {
  const std::lock_guard lock(mutex_);
  State& state = states_[socket];
  state.since = authenticated ? Clock::now() : state.since;
  state.deadline = Clock::now() + timeout_;
  state.authenticated = state.authenticated || authenticated;
  state.busy = busy;
}

// The extension is capped, so that a burst of bytes does not allow a long silence.
void Connections::extend_deadline(int socket, std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  Clock::time_point& deadline = states_[socket].deadline;
  deadline = std::min<Clock::time_point>(deadline + time_for(bytes), Clock::now() + timeout_);
}

void Connections::suspend_deadline(int socket) {
  const std::lock_guard lock(mutex_);
  states_[socket].deadline = Clock::time_point::max();
}

void Connections::responding(int socket, std::uint64_t bytes, bool body_is_unread) {
  const std::lock_guard lock(mutex_);
  State& state = states_[socket];
  state.deadline = Clock::now() + timeout_ + time_for(bytes);
  state.may_be_sending = body_is_unread;
}

void Connections::request_finished(int socket) {
  const std::lock_guard lock(mutex_);
  State& state = states_[socket];
  state.since = state.authenticated ? Clock::now() : state.since;
  state.deadline = Clock::now() + (state.authenticated ? std::max(kIdleTime, timeout_) : timeout_);
  state.busy = false;
}

// Closing with unread input resets the connection, and a client that sends its whole body before it
// reads would never see the error. So a copy of the descriptor stays for a while.
void Connections::closed(int socket) {
  const std::lock_guard lock(mutex_);
  const auto state = states_.extract(socket);
  if (!state) {
    return;
  }
  being_cut_ -= state.mapped().cut ? 1 : 0;
  if (state.mapped().may_be_sending && !state.mapped().cut && lingering_count_ < kMaxLingering) {
    Descriptor copy(fcntl(socket, F_DUPFD_CLOEXEC, 0));
    if (copy && discard_input(copy)) {
      shutdown(socket, SHUT_WR);
      new_lingering_.push_back({std::move(copy), Clock::now() + timeout_});
      ++lingering_count_;
    }
  }
}

void Connections::watch(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kPeriod{100};
  std::vector<Lingering> lingering;
  std::vector<pollfd> events;
  while (!stop.stop_requested()) {
    for (const Clock::time_point round = Clock::now() + kPeriod; Clock::now() < round;) {
      events.clear();
      for (const Lingering& it : lingering) {
        events.push_back({it.socket.get(), POLLIN, 0});
      }
      await(events, round);
      std::erase_if(lingering, [](const Lingering& it) {
        return Clock::now() > it.deadline || !discard_input(it.socket);
      });
    }
    const std::lock_guard lock(mutex_);
    std::ranges::move(new_lingering_, std::back_inserter(lingering));
    new_lingering_.clear();
    lingering_count_ = lingering.size();
    const Clock::time_point now = Clock::now();
    for (auto& [socket, state] : states_) {
      if (!state.cut && state.deadline < now) {
        cut(socket, state);
      }
    }
  }
}

std::size_t Connections::count() const {
  const std::lock_guard lock(mutex_);
  return states_.size();
}

std::size_t Connections::busy() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::count_if(states_, [](const auto& it) { return it.second.busy; });
}

std::uint64_t Connections::cut_count() const {
  const std::lock_guard lock(mutex_);
  return cut_count_;
}

}  // namespace snipgate::worker
