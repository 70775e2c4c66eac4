#include "base/descriptor.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace snipgate {

void Descriptor::close() {
  if (number_ >= 0) {
    ::close(std::exchange(number_, -1));
  }
}

std::optional<Pipe> open_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    return std::nullopt;
  }
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

std::optional<Pipe> open_socket_pipe() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return std::nullopt;
  }
  Pipe pipe{Descriptor(ends[0]), Descriptor(ends[1])};
  if (shutdown(pipe.reader.get(), SHUT_WR) != 0) {
    return std::nullopt;
  }
  return pipe;
}

Clock::time_point deadline_in(std::chrono::milliseconds span) {
  constexpr std::chrono::milliseconds kYear = std::chrono::hours(24 * 365);
  return Clock::now() + std::clamp(span, std::chrono::milliseconds(0), kYear);
}

bool await(std::span<pollfd> events, Clock::time_point deadline) {
  constexpr std::chrono::milliseconds kLongestPoll = std::chrono::hours(1);
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left.count() <= 0) {
      return false;
    }
    const int ready =
        poll(events.data(), events.size(), static_cast<int>(std::min(left, kLongestPoll).count()));
    if (ready > 0) {
      return true;
    }
    if (ready < 0 && errno != EINTR) {
      return false;
    }
  }
}

bool read_some(const Descriptor& source, std::string& buffer) {
  constexpr std::size_t kChunk = 1U << 16U;
  const std::size_t before = buffer.size();
  buffer.resize(before + kChunk);
  const ssize_t count = TEMP_FAILURE_RETRY(read(source.get(), &buffer[before], kChunk));
  buffer.resize(before + std::max<ssize_t>(count, 0));
  return count > 0;
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(file.get(), bytes.data(), bytes.size()));
    if (size < 0) {
      return false;
    }
    bytes.remove_prefix(size);
  }
  return true;
}

std::string error_text(int code) { return std::generic_category().message(code); }

}  // namespace snipgate
