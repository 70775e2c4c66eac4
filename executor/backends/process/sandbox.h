// Starts the confined interpreter of the process backend, with the best protections of the host.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tl/expected.hpp>
#include <variant>
#include <vector>

#include "executor/backends/process/forked_process.h"
#include "executor/backends/process/launcher.h"
#include "executor/backends/process/process_backend.h"
#include "executor/backends/process/seccomp_filter.h"
#include "executor/protocol/monitor.h"

namespace snipgate::executor {

enum class ParentRole : std::uint8_t { kOneRun, kManyRuns, kForkServer };

// A confined interpreter that waits for the harness.
struct Sandbox {
  // First, so that they go after the processes. A fork has its server's root.
  std::unique_ptr<PrivateRoot> root;
  std::unique_ptr<Workspace> workspace;
  std::variant<ProcessGroup, ForkedProcess> process;
  Channel channel;
  // The interpreter's stderr until the harness takes over.
  Descriptor standard_error;
  NamespaceMode namespaces;
  int landlock_abi;
  FilterOptions filter_options;
};

// It serves jobs with the workspace and the threads of `like`.
tl::expected<Sandbox, LaunchError> start_sandbox(const Runtime& runtime,
                                                 const ProcessOptions& options,
                                                 const Job& like = {},
                                                 ParentRole role = ParentRole::kOneRun);
RunResult launch_failed(const LaunchError& error);

tl::expected<ChildFilters, RunResult> child_filters(const ProcessOptions& options,
                                                    const Sandbox& sandbox);
std::vector<std::string> protections_of(const Sandbox& sandbox, const ConfinedChild& child,
                                        const GuardRules& guard);

RunResult with_error_output(RunResult result, const Sandbox& sandbox);
bool has_ended(const Sandbox& sandbox);
// Call it before the sandbox is destroyed.
void let_parent_reap(Sandbox& sandbox, const Monitor& monitor);

}  // namespace snipgate::executor
