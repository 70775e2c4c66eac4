// The host's end of the byte stream: frames in both directions, under a deadline.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "base/descriptor.h"
#include "executor/frames.h"

namespace snipgate::executor {

enum class Interruption : std::uint8_t { kDeadline, kCancelled, kClosed };

class Channel {
 public:
  // `to_sandbox` is the writer of a socket pipe.
  Channel(Descriptor to_sandbox, Descriptor from_sandbox);

  tl::expected<void, Interruption> send(FrameKind kind, std::string_view payload,
                                        Clock::time_point deadline, const std::stop_token& stop);
  // The payload is valid until the next call.
  tl::expected<Frame, Interruption> receive(Clock::time_point deadline,
                                            const std::stop_token& stop);
  // Tells the parent to kill its child and exit.
  void hang_up();

 private:
  tl::expected<void, Interruption> wait_for(pollfd event, Clock::time_point deadline,
                                            const std::stop_token& stop);

  Descriptor to_sandbox_;
  Descriptor from_sandbox_;
  Descriptor wake_;
  std::string received_;
  std::size_t consumed_ = 0;
};

}  // namespace snipgate::executor
