// The system calls that the parent and the child may make, compiled to BPF.
#pragma once

#include <cstdint>
#include <string>
#include <tl/expected.hpp>

namespace snipgate::executor {

// Every filter is an allowlist, and any other call fails with ENOSYS. A child's filter also knows
// the forbidden calls: those that reach outside the sandbox.
enum class FilterKind : std::uint8_t {
  kParent,
  // For a parent that forks other parents, which confine themselves and then load kParent.
  kForkServer,
  // For the child. A forbidden call stops, and the parent is told of it.
  kNotifyingChild,
  // For the child. A forbidden call raises SIGSYS.
  kTrappingChild,
  // For the child of an introspection. A forbidden call only fails, with EROFS.
  kRefusingChild,
  // For the parent and the child in an outer sandbox.
  kOuterSandbox,
  // The same without fork, for a child whose number of processes cannot be limited.
  kOuterSandboxNoFork,
};

// The instructions, or an errno. Only a sandbox with a writable workspace `changes_files`.
tl::expected<std::string, int> compile_filter(FilterKind kind, bool changes_files = false);

// Loads the instructions into this thread; the result is that of seccomp(2). Async-signal-safe.
long load_filter(const std::string& instructions, unsigned flags);

}  // namespace snipgate::executor
