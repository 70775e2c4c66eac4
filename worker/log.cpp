#include "worker/log.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "api/render/json.h"

namespace snipgate::worker {

Log::Log(int descriptor)
    : descriptor_(descriptor),
      writer_([this](const std::stop_token& stop) { write_pending(stop); }) {}

void Log::write(std::string_view level, std::string_view event, const Json& fields) {
  constexpr std::size_t kMaxPendingBytes = std::size_t{4} << 20U;
  Json entry = {
      {"time", moment_json(std::chrono::system_clock::now())}, {"level", level}, {"event", event}};
  entry.update(fields);
  const std::string line = serialise(entry);
  const std::lock_guard lock(mutex_);
  if (pending_.size() > kMaxPendingBytes) {
    ++dropped_;
    return;
  }
  pending_ += line;
  has_lines_.notify_one();
}

std::uint64_t Log::dropped_lines() const {
  const std::lock_guard lock(mutex_);
  return dropped_;
}

void Log::write_pending(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_lines_.wait(lock, stop, [this] { return !pending_.empty(); })) {
    const std::string lines = std::exchange(pending_, {});
    lock.unlock();
    send(lines, stop);
    lock.lock();
  }
}

// The descriptor is shared with the parent process, so it has to stay blocking. A pipe that polls
// as writable takes PIPE_BUF bytes without blocking.
void Log::send(std::string_view lines, const std::stop_token& stop) const {
  constexpr int kTimeoutMs = 200;
  while (!lines.empty()) {
    pollfd writable{descriptor_, POLLOUT, 0};
    if (poll(&writable, 1, kTimeoutMs) <= 0) {
      if (stop.stop_requested()) {
        return;
      }
      continue;
    }
    const ssize_t size =
        ::write(descriptor_, lines.data(), std::min<std::size_t>(lines.size(), PIPE_BUF));
    if (size < 0 && errno != EINTR && errno != EAGAIN) {
      return;
    }
    lines.remove_prefix(std::max<ssize_t>(size, 0));
  }
}

}  // namespace snipgate::worker
