// How the other workers of a shared store reach this one.
#pragma once

#include <string>
#include <tl/expected.hpp>

#include "worker/config/settings.h"
#include "worker/http/listener.h"
#include "worker/peer.h"

namespace snipgate::worker {

// With a new id. Without a shared store it has nothing else.
tl::expected<Peer, std::string> describe_self(const Settings& settings, const Listener& listener);

}  // namespace snipgate::worker
