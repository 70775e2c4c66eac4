#include "worker/jobs/log.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "api/render/json.h"

namespace snipgate::worker {
namespace {

// Every request has a line, and the library's writer is slow to set up. It gets what needs escapes.
void append_member(fmt::memory_buffer& line, std::string_view name, const Json& value) {
  const auto put = [&](std::string_view text) { line.append(text); };
  put(",\"");
  put(name);
  put("\":");
  if (const auto* text = value.get_ptr<const std::string*>();
      text != nullptr && std::ranges::all_of(*text, kNeedsNoEscape)) {
    put("\"");
    put(*text);
    put("\"");
  } else if (value.is_null()) {
    put("null");
  } else if (value.is_number()) {
    fmt::format_to(fmt::appender(line), "{}", value.get<double>());
  } else {
    put(value.dump(-1, ' ', true, Json::error_handler_t::replace));
  }
}

}  // namespace

Log::Log(int descriptor)
    : descriptor_(descriptor), writer_([this](const std::stop_token& stop) { pass_on(stop); }) {}

void Log::write(std::string_view level, std::string_view event,
                std::initializer_list<Field> fields) {
  constexpr std::size_t kMostPending = std::size_t{4} << 20U;
  fmt::memory_buffer line;
  fmt::format_to(fmt::appender(line), R"({{"time":"{}","level":"{}","event":"{}")",
                 moment_json(std::chrono::system_clock::now()).get_ref<const std::string&>(), level,
                 event);
  for (const auto& [name, value] : fields) {
    append_member(line, name, value);
  }
  const std::lock_guard lock(mutex_);
  if (pending_.size() > kMostPending) {
    ++dropped_;
    return;
  }
  pending_.append(line.data(), line.size()).append("}\n");
  filled_.notify_one();
}

std::uint64_t Log::dropped_lines() const {
  const std::lock_guard lock(mutex_);
  return dropped_;
}

void Log::pass_on(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (filled_.wait(lock, stop, [this] { return !pending_.empty(); })) {
    const std::string lines = std::exchange(pending_, {});
    lock.unlock();
    send(lines, stop);
    // Under load, one write then takes many lines.
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    lock.lock();
  }
}

// The descriptor is shared with whoever started us, so it stays blocking: a pipe that polls as
// writable takes this much without waiting.
void Log::send(std::string_view lines, const std::stop_token& stop) const {
  constexpr int kPatienceMs = 200;
  while (!lines.empty()) {
    pollfd room{descriptor_, POLLOUT, 0};
    if (poll(&room, 1, kPatienceMs) <= 0) {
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
