// The socket that a worker listens on.
#pragma once

#include <string>
#include <tl/expected.hpp>

#include "base/descriptor.h"

namespace snipgate::worker {

struct Listener {
  Descriptor socket;
  // HOST:PORT, with the port that was taken.
  std::string address;
  bool is_loopback = false;
};

// `address` is HOST:PORT, with an IPv6 address in brackets.
tl::expected<Listener, std::string> listen_on(const std::string& address);

}  // namespace snipgate::worker
