// Carries descriptors out of a new sandbox's namespaces, over a socket.
#pragma once

#include "base/descriptor.h"

namespace snipgate::executor {

// Async-signal-safe.
bool send_descriptor(const Descriptor& socket, int number);
// Does not block. On failure the descriptor is empty and errno is set.
Descriptor receive_descriptor(const Descriptor& socket);

}  // namespace snipgate::executor
