// Checks of the machine that a worker makes before it starts. Each returns an error message.
#pragma once

#include <optional>
#include <string>

#include "worker/config/settings.h"
#include "worker/config/state_folder.h"

namespace snipgate::worker {

// A snippet that gets past the check can read all of its interpreter's folders, so the store, the
// tokens and the TLS key must lie elsewhere.
std::optional<std::string> error_in_secret_paths(const Settings& settings,
                                                 const StateFolder& folder);

// Raises the limit on open files, and lowers `connections` if need be, so that connections cannot
// use up the descriptors that runs and the store need.
std::optional<std::string> fit_descriptor_limit(Settings& settings);

}  // namespace snipgate::worker
