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
constexpr std::uint64_t kSlowestBytesPerSecond = std::uint64_t{128} << 10U;
constexpr std::size_t kMostLingering = 128;

std::chrono::microseconds time_for(std::uint64_t bytes) {
  return std::chrono::microseconds(bytes * 1'000'000 / kSlowestBytesPerSecond);
}

// False when the client has closed its side.
bool discard_input(const Descriptor& socket) {
  constexpr std::size_t kMostAtOnce = std::size_t{4} << 20U;
  const ssize_t size = recv(socket.get(), nullptr, kMostAtOnce, MSG_DONTWAIT | MSG_TRUNC);
  return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

}  // namespace

Connections::Connections(std::size_t most, std::chrono::seconds patience)
    : most_(most),
      patience_(patience),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

// The library then sees the end of the stream, and closes the descriptor itself.
void Connections::cut(int socket, State& state) {
  shutdown(socket, SHUT_RDWR);
  state.cut = true;
  ++being_cut_;
  ++cut_off_;
}

void Connections::opened(int socket) {
  const std::lock_guard lock(mutex_);
  if (states_.size() - being_cut_ >= most_ - most_ / 8) {
    // First those that have had time to show a token and have not, then idle ones, then the newest.
    const Clock::time_point lately = Clock::now() - std::chrono::seconds(1);
    auto& [weakest, state] = *std::ranges::min_element(states_, {}, [lately](const auto& entry) {
      const State& it = entry.second;
      return std::tuple(it.cut || it.busy, it.trusted ? 1 : it.since < lately ? 0 : 2, it.since);
    });
    if (!state.cut && !state.busy) {
      cut(weakest, state);
    }
  }
  states_[socket] = {Clock::now(), Clock::now() + patience_};
}

void Connections::began(int socket, bool trusted, bool busy) {
  const std::lock_guard lock(mutex_);
  State& state = states_[socket];
  state.since = trusted ? Clock::now() : state.since;
  state.deadline = Clock::now() + patience_;
  state.trusted = state.trusted || trusted;
  state.busy = busy;
}

// What has been earned is capped, so that a burst buys no long silence.
void Connections::allow_for(int socket, std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  Clock::time_point& deadline = states_[socket].deadline;
  deadline = std::min<Clock::time_point>(deadline + time_for(bytes), Clock::now() + patience_);
}

void Connections::working(int socket) {
  const std::lock_guard lock(mutex_);
  states_[socket].deadline = Clock::time_point::max();
}

void Connections::answering(int socket, std::uint64_t bytes, bool body_is_unread) {
  const std::lock_guard lock(mutex_);
  State& state = states_[socket];
  state.deadline = Clock::now() + patience_ + time_for(bytes);
  state.may_be_sending = body_is_unread;
}

void Connections::finished(int socket) {
  const std::lock_guard lock(mutex_);
  State& state = states_[socket];
  state.since = state.trusted ? Clock::now() : state.since;
  state.deadline = Clock::now() + (state.trusted ? std::max(kIdleTime, patience_) : patience_);
  state.busy = false;
}

// Closing with unread input resets the connection, and a client that sends its whole body before it
// reads would never see why it was refused. So a copy of the descriptor stays for a while.
void Connections::closed(int socket) {
  const std::lock_guard lock(mutex_);
  const auto state = states_.extract(socket);
  if (!state) {
    return;
  }
  being_cut_ -= state.mapped().cut ? 1 : 0;
  if (state.mapped().may_be_sending && !state.mapped().cut && lingering_ < kMostLingering) {
    Descriptor copy(fcntl(socket, F_DUPFD_CLOEXEC, 0));
    if (copy && discard_input(copy)) {
      shutdown(socket, SHUT_WR);
      arrivals_.push_back({std::move(copy), Clock::now() + patience_});
      ++lingering_;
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
    std::ranges::move(arrivals_, std::back_inserter(lingering));
    arrivals_.clear();
    lingering_ = lingering.size();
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

std::uint64_t Connections::cut_off() const {
  const std::lock_guard lock(mutex_);
  return cut_off_;
}

}  // namespace snipgate::worker
