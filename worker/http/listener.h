// Opens the socket that a worker listens on.
#pragma once

#include <string>
#include <tl/expected.hpp>

#include "base/descriptor.h"

namespace snipgate::worker {

struct Listener {
  Descriptor socket;
  // HOST:PORT, with the actual port if 0 was asked for.
  std::string address;
  bool is_loopback = false;
  // Whether it takes every address of the machine.
  bool is_wildcard = false;
};

// `address` is HOST:PORT, with an IPv6 address in brackets.
tl::expected<Listener, std::string> listen_on(const std::string& address);

}  // namespace snipgate::worker
