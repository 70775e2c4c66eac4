// Sends frames to the sandbox and receives frames from it, under a deadline.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "base/descriptor.h"
#include "executor/frames.h"

namespace snipgate::executor {

enum class Interruption : std::uint8_t { kDeadline, kCancelled, kClosed };

// Whether the sandbox reads our socket itself, or a container engine copies the bytes on.
enum class Route : std::uint8_t { kDirect, kProxied };

class Channel {
 public:
  // `to_sandbox` is the writer of a socket pipe.
  Channel(Descriptor to_sandbox, Descriptor from_sandbox, Route route = Route::kProxied);

  // A payload of this size and a small frame behind it both reach the sandbox's end of the stream,
  // even while it reads nothing.
  std::size_t capacity() const { return capacity_; }

  tl::expected<void, Interruption> send(FrameKind kind, std::string_view payload,
                                        Clock::time_point deadline, const std::stop_token& stop);
  // The payload is valid until the next call.
  tl::expected<Frame, Interruption> receive(Clock::time_point deadline,
                                            const std::stop_token& stop);
  // For any descriptor, not only the channel's.
  tl::expected<void, Interruption> wait_for(pollfd event, Clock::time_point deadline,
                                            const std::stop_token& stop);
  // For sending descriptors between frames.
  const Descriptor& socket() const { return to_sandbox_; }
  // Tells the parent to kill its child and exit.
  void hang_up();

 private:
  Descriptor to_sandbox_;
  Descriptor from_sandbox_;
  Descriptor wake_;
  std::size_t capacity_;
  std::string received_;
  std::size_t consumed_ = 0;
};

}  // namespace snipgate::executor
