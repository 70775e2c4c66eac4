// Starts a program that is confined before its first instruction.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>
#include <tl/expected.hpp>
#include <vector>

#include "base/subprocess.h"
#include "executor/backends/process/namespaces.h"
#include "executor/backends/process/outer_sandbox.h"
#include "executor/backends/process/workspace.h"

namespace snipgate::executor {

enum class LaunchStep : std::uint8_t {
  kProcess,
  kNamespaces,
  kWorkspace,
  kNoNewPrivileges,
  kCapabilities,
  kLandlock,
  kLimits,
  kSeccomp,
  kExec,
};

struct LaunchError {
  LaunchStep step = LaunchStep::kProcess;
  int error = 0;
};

struct LaunchPlan {
  // The first is the program's path.
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  // Become descriptors 0, 1 and 2; no other is inherited.
  std::array<int, 3> streams{};
  NamespaceMode namespaces = NamespaceMode::kNone;
  // Needed with namespaces.
  PrivateRoot* root = nullptr;
  // A Landlock ruleset, or -1.
  int ruleset = -1;
  std::string filter;
  // Needed, even if it has no bytes.
  Workspace* workspace = nullptr;
  // Needs namespaces.
  OuterSandbox* outer_sandbox = nullptr;
};

// Safe in a threaded program. The process is killed when the calling *thread* ends, so that thread
// has to outlive the result.
tl::expected<ProcessGroup, LaunchError> launch(const LaunchPlan& plan);

// A thread that does one piece of work and then stays, so that what it launched may outlive the
// caller's thread. It takes none of the host's signals.
class LauncherThread {
 public:
  // Returns when the work is done. The error is an errno.
  tl::expected<void, int> run(const std::function<void()>& work);

 private:
  std::jthread thread_;
};

// Runs the async-signal-safe `probe` in a throwaway process. The error is an errno.
tl::expected<void, int> try_in_child(NamespaceMode namespaces, const std::function<bool()>& probe);

}  // namespace snipgate::executor
