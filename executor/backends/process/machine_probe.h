// Finds out which of the process backend's protections work on this machine.
#pragma once

#include <vector>

#include "snipgate/host_check.h"

namespace snipgate::executor {

// Tries each protection in a child process. Of Landlock and a private root one is enough, so each
// is required only where the other is missing.
std::vector<HostCheck> probe_machine();

// Whether RLIMIT_NPROC binds this user's sandboxes. Linux exempts root, and gVisor does not.
bool kernel_counts_threads();

}  // namespace snipgate::executor
