#include "apps/mcp/stdio.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

#include "base/descriptor.h"

namespace snipgate::mcp {
namespace {

// Waits until the descriptor is ready or broken, unless it is stopped first.
class Waiter {
 public:
  explicit Waiter(const std::stop_token& stop) : stop_(stop), on_stop_(stop, Wake{wake_.get()}) {}

  bool wait_for(int descriptor, short event) const {
    // Without a descriptor to wake us, we look again from time to time.
    const int timeout_ms = wake_ ? -1 : 100;
    std::array<pollfd, 2> events = {{{descriptor, event, 0}, {wake_.get(), POLLIN, 0}}};
    while (!stop_.stop_requested()) {
      if (poll(events.data(), events.size(), timeout_ms) > 0 && events[0].revents != 0) {
        return true;
      }
    }
    return false;
  }

 private:
  struct Wake {
    void operator()() const { eventfd_write(number, 1); }
    int number;
  };

  std::stop_token stop_;
  Descriptor wake_{eventfd(0, EFD_CLOEXEC)};
  std::stop_callback<Wake> on_stop_;
};

bool may_try_again(ssize_t outcome) { return outcome < 0 && (errno == EINTR || errno == EAGAIN); }

}  // namespace

std::optional<std::string> Stdio::read_line(const std::stop_token& stop) {
  constexpr std::size_t kBlock = std::size_t{1} << 16U;
  const Waiter waiter(stop);
  std::string line;
  while (!stop.stop_requested()) {
    const std::size_t end = std::min(unread_.find('\n', taken_), unread_.size());
    line.append(unread_, taken_, std::min(end - taken_, kLongestMessage + 1 - line.size()));
    if (end < unread_.size()) {
      taken_ = end + 1;
      return line;
    }
    taken_ = 0;
    unread_.resize(kBlock);
    const bool is_ready = waiter.wait_for(STDIN_FILENO, POLLIN);
    const ssize_t size = is_ready ? read(STDIN_FILENO, unread_.data(), kBlock) : 0;
    const bool has_ended = size <= 0 && !may_try_again(size);
    unread_.resize(std::max<ssize_t>(size, 0));
    if (has_ended) {
      return is_ready && !line.empty() ? std::optional(line) : std::nullopt;
    }
  }
  return std::nullopt;
}

bool Stdio::await_closed_output(const std::stop_token& stop) {
  return Waiter(stop).wait_for(STDOUT_FILENO, 0);
}

bool Stdio::write_line(std::string_view line, const std::stop_token& stop) {
  const Waiter waiter(stop);
  const std::lock_guard lock(writing_);
  const std::string whole = std::string(line) + "\n";
  for (std::string_view rest = whole; !rest.empty();) {
    if (!waiter.wait_for(STDOUT_FILENO, POLLOUT)) {
      return false;
    }
    // No more than a pipe that is ready takes without blocking.
    const ssize_t size =
        write(STDOUT_FILENO, rest.data(), std::min<std::size_t>(rest.size(), PIPE_BUF));
    if (size < 0 && !may_try_again(size)) {
      return false;
    }
    rest.remove_prefix(std::max<ssize_t>(size, 0));
  }
  return true;
}

}  // namespace snipgate::mcp
