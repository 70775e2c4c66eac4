#include "executor/protocol/channel.h"

#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace snipgate::executor {
namespace {

// Far above the capacity of a pipe, which is the most that the parent relays at once.
constexpr std::size_t kLargestFrame = std::size_t{4} << 20U;

}  // namespace

Channel::Channel(Descriptor to_sandbox, Descriptor from_sandbox)
    : to_sandbox_(std::move(to_sandbox)),
      from_sandbox_(std::move(from_sandbox)),
      wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

tl::expected<void, Interruption> Channel::wait_for(pollfd event, Clock::time_point deadline,
                                                   const std::stop_token& stop) {
  if (!wake_) {
    return tl::unexpected(Interruption::kClosed);
  }
  const std::stop_callback on_stop(stop, [this] { eventfd_write(wake_.get(), 1); });
  std::array<pollfd, 2> events = {event, {wake_.get(), POLLIN, 0}};
  bool in_time = await(events, deadline);
  // The wake may be left from an earlier run's cancellation.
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
  const std::string frame = encode_frame(kind, payload);
  for (std::string_view rest = frame; !rest.empty();) {
    if (auto ready = wait_for({to_sandbox_.get(), POLLOUT, 0}, deadline, stop); !ready) {
      return ready;
    }
    const ssize_t sent =
        ::send(to_sandbox_.get(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
      rest.remove_prefix(sent);
    } else if (errno != EAGAIN && errno != EINTR) {
      return tl::unexpected(Interruption::kClosed);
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
