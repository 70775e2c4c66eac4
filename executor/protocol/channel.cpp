#include "executor/protocol/channel.h"

#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace snipgate::executor {
namespace {

// Far above the capacity of a pipe, which is the most that the parent relays at once.
constexpr std::size_t kLargestFrame = std::size_t{4} << 20U;

// Half of the stream's buffer, of which the kernel's bookkeeping takes a share.
std::size_t capacity_of(const Descriptor& socket, Route route) {
  constexpr std::size_t kPipeBytes = std::size_t{64} << 10U;
  // The kernel doubles this, or grants less.
  int bytes = 256 << 10;
  socklen_t length = sizeof bytes;
  const bool known = route == Route::kDirect &&
                     setsockopt(socket.get(), SOL_SOCKET, SO_SNDBUF, &bytes, length) == 0 &&
                     getsockopt(socket.get(), SOL_SOCKET, SO_SNDBUF, &bytes, &length) == 0;
  return (known ? static_cast<std::size_t>(bytes) : kPipeBytes) / 2;
}

}  // namespace

Channel::Channel(Descriptor to_sandbox, Descriptor from_sandbox, Route route)
    : to_sandbox_(std::move(to_sandbox)),
      from_sandbox_(std::move(from_sandbox)),
      wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      capacity_(capacity_of(to_sandbox_, route)) {}

tl::expected<void, Interruption> Channel::wait_for(pollfd event, Clock::time_point deadline,
                                                   const std::stop_token& stop) {
  if (!wake_) {
    return tl::unexpected(Interruption::kClosed);
  }
  const std::stop_callback on_stop(stop, [this] { eventfd_write(wake_.get(), 1); });
  std::array<pollfd, 2> events = {event, {wake_.get(), POLLIN, 0}};
  bool in_time = await(events, deadline);
  // The event may be left over from an earlier run's cancellation.
  for (eventfd_t count = 0; in_time && events[1].revents != 0;) {
    eventfd_read(wake_.get(), &count);
    if (stop.stop_requested()) {
      break;
    }
    in_time = await(events, deadline);
  }
  if (stop.stop_requested()) {
    return tl::unexpected(Interruption::kCancelled);
  }
  if (!in_time) {
    return tl::unexpected(Interruption::kDeadline);
  }
  return {};
}

tl::expected<void, Interruption> Channel::send(FrameKind kind, std::string_view payload,
                                               Clock::time_point deadline,
                                               const std::stop_token& stop) {
  const std::string header = encode_header(kind, payload.size());
  for (std::string_view head = header; !head.empty() || !payload.empty();) {
    if (stop.stop_requested()) {
      return tl::unexpected(Interruption::kCancelled);
    }
    std::array<iovec, 2> parts = {{{const_cast<char*>(head.data()), head.size()},
                                   {const_cast<char*>(payload.data()), payload.size()}}};
    const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    const ssize_t sent = sendmsg(to_sandbox_.get(), &message, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
      const std::size_t of_head = std::min<std::size_t>(sent, head.size());
      head.remove_prefix(of_head);
      payload.remove_prefix(sent - of_head);
    } else if (errno != EAGAIN && errno != EINTR) {
      return tl::unexpected(Interruption::kClosed);
    } else if (auto ready = wait_for({to_sandbox_.get(), POLLOUT, 0}, deadline, stop); !ready) {
      // Only after a try: a socket that is half full has room for a kKill, but reports no POLLOUT.
      return ready;
    }
  }
  return {};
}

tl::expected<Frame, Interruption> Channel::receive(Clock::time_point deadline,
                                                   const std::stop_token& stop) {
  while (true) {
    std::string_view rest = std::string_view(received_).substr(consumed_);
    if (const auto frame = take_frame(rest)) {
      consumed_ = received_.size() - rest.size();
      return *frame;
    }
    received_.erase(0, std::exchange(consumed_, 0));
    if (const auto ready = wait_for({from_sandbox_.get(), POLLIN, 0}, deadline, stop); !ready) {
      return tl::unexpected(ready.error());
    }
    if (received_.size() > kLargestFrame || !read_some(from_sandbox_, received_)) {
      return tl::unexpected(Interruption::kClosed);
    }
  }
}

void Channel::hang_up() {
  shutdown(to_sandbox_.get(), SHUT_RDWR);
  from_sandbox_.close();
}

}  // namespace snipgate::executor
