// The system calls that the parent and the child may make, compiled to BPF.
#pragma once

#include <compare>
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

// What a sandbox may do beyond computing. Its parent and its children get the same.
struct FilterOptions {
  // It has a writable workspace.
  bool changes_files = false;
  // Modes and times too, which is safe only if no other mount is writable.
  bool changes_attributes = false;
  // A notified parent decides on each new thread.
  bool has_threads = false;
  // RLIMIT_NPROC binds its user, so it can have threads without a notified parent too.
  bool kernel_counts_threads = false;

  auto operator<=>(const FilterOptions&) const = default;
};

// The instructions, or an errno.
tl::expected<std::string, int> compile_filter(FilterKind kind, const FilterOptions& options = {});

// Loads the instructions into this thread; the result is that of seccomp(2). Async-signal-safe.
long load_filter(const std::string& instructions, unsigned flags);

}  // namespace snipgate::executor
