// What a process gives up between clone and exec. Each function is async-signal-safe, and leaves
// errno set when it returns false.
#pragma once

#include <cstdint>

namespace snipgate::executor {

bool forbid_new_privileges();
// Call after forbid_new_privileges, which keeps exec from giving root its capabilities back.
bool drop_capabilities();
// The rlimits of both parent and child: no core dumps, a maximum file size, few descriptors.
bool lower_shared_limits(std::uint64_t file_bytes);

}  // namespace snipgate::executor
