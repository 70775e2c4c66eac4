// Landlock: the kernel's check on which files a process may open.
#pragma once

#include <tl/expected.hpp>
#include <vector>

#include "base/descriptor.h"
#include "executor/backends/process/visible_paths.h"

namespace snipgate::executor {

// The kernel's ABI version; 0 without Landlock.
int landlock_abi();

// A ruleset that denies all that `abi` can deny, except the use of `paths`; or an errno.
tl::expected<Descriptor, int> make_ruleset(int abi, const std::vector<VisiblePath>& paths);

// Adds reading beneath the current directory and, if `writable`, making, changing and removing
// ordinary files and folders there. Async-signal-safe; false leaves errno set.
bool grant_current_folder(int ruleset, int abi, bool writable);

// Binds the calling thread only, so call it where there is no other. Async-signal-safe.
bool enforce_ruleset(int ruleset);

}  // namespace snipgate::executor
