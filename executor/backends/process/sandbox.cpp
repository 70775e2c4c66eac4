#include "executor/backends/process/sandbox.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "executor/backends/process/landlock.h"
#include "executor/backends/process/machine_probe.h"
#include "executor/backends/process/seccomp_filter.h"
#include "executor/errors.h"

namespace snipgate::executor {
namespace {

// How long the parent gets to kill and reap its child, before both are killed from here.
constexpr std::chrono::seconds kReapingTime{5};

// Takes the best namespaces that the host allows, and none only if Landlock is there instead.
tl::expected<ProcessGroup, LaunchError> launch_best(LaunchPlan& plan, bool try_namespaces,
                                                    ParentRole role) {
  const int ruleset = plan.ruleset;
  std::vector<NamespaceMode> modes;
  if (try_namespaces) {
    modes = plan.outer_sandbox != nullptr ? OuterSandbox::modes() : namespace_modes();
  }
  if (ruleset >= 0) {
    modes.push_back(NamespaceMode::kNone);
  }
  LaunchError last{LaunchStep::kNamespaces, EOPNOTSUPP};
  for (const NamespaceMode mode : modes) {
    plan.namespaces = mode;
    // A rule cannot name a tmpfs that is mounted later, so in a private root it is the forks that
    // take on Landlock.
    plan.ruleset = role == ParentRole::kForkServer && mode != NamespaceMode::kNone ? -1 : ruleset;
    auto process = launch(plan);
    if (process || process.error().step != LaunchStep::kNamespaces) {
      return process;
    }
    last = process.error();
    // A shortage may pass, so fail now instead of falling back to weaker protections.
    if (last.error == EAGAIN || last.error == ENOMEM) {
      return tl::unexpected(LaunchError{LaunchStep::kProcess, last.error});
    }
  }
  return tl::unexpected(last);
}

}  // namespace

RunResult launch_failed(const LaunchError& error) {
  const auto because = [&](ErrorCode code, std::string_view what) {
    return failure(code, fmt::format("{} ({})", what, error_text(error.error)));
  };
  switch (error.step) {
    case LaunchStep::kNamespaces:
      return because(ErrorCode::kMissingProtection,
                     "neither Landlock nor a private root is available");
    case LaunchStep::kWorkspace:
      return because(ErrorCode::kStartUp, "no workspace could be made");
    case LaunchStep::kNoNewPrivileges:
      return because(ErrorCode::kMissingProtection, "no_new_privs");
    case LaunchStep::kCapabilities:
      return because(ErrorCode::kMissingProtection, "dropping capabilities");
    case LaunchStep::kLandlock:
      return because(ErrorCode::kMissingProtection, "Landlock");
    case LaunchStep::kLimits:
      return because(ErrorCode::kMissingProtection, "rlimits");
    case LaunchStep::kSeccomp:
      return because(ErrorCode::kMissingProtection, "seccomp");
    case LaunchStep::kExec:
      return because(ErrorCode::kStartUp, "the interpreter cannot be run");
    case LaunchStep::kProcess:
      break;
  }
  return because(ErrorCode::kStartUp, "no process could be made");
}

tl::expected<Sandbox, LaunchError> start_sandbox(const Runtime& runtime,
                                                 const ProcessOptions& options, const Job& like,
                                                 ParentRole role) {
  const WorkspaceRules files = workspace_rules(like);
  const FilterOptions allowed{.changes_files = files.writable,
                              .has_threads = like.limits.threads > 1,
                              .kernel_counts_threads = kernel_counts_threads()};
  OuterSandbox* const outer_sandbox = options.outer_sandbox;
  const FilterKind kind =
      role == ParentRole::kForkServer ? FilterKind::kForkServer : FilterKind::kParent;
  auto filter =
      compile_filter(outer_sandbox != nullptr ? FilterKind::kOuterSandbox : kind, allowed);
  if (!filter) {
    return tl::unexpected(LaunchError{LaunchStep::kSeccomp, filter.error()});
  }
  const std::vector<VisiblePath> paths = visible_paths(runtime);
  const int abi = outer_sandbox != nullptr
                      ? 0
                      : std::min(landlock_abi(), options.landlock_abi.value_or(INT_MAX));
  const auto ruleset = abi > 0 ? make_ruleset(abi, paths) : Descriptor();
  if (!ruleset) {
    return tl::unexpected(LaunchError{LaunchStep::kLandlock, ruleset.error()});
  }
  std::optional<Pipe> input = open_socket_pipe();
  std::optional<Pipe> output = open_pipe();
  std::optional<Pipe> standard_error = open_pipe();
  if (!input || !output || !standard_error ||
      fcntl(standard_error->reader.get(), F_SETFL, O_NONBLOCK) != 0) {
    return tl::unexpected(LaunchError{LaunchStep::kProcess, errno});
  }

  auto workspace = std::make_unique<Workspace>(files, abi);
  std::vector<std::string> mount_points = workspace->mount_points();
  std::vector<std::string> environment = harness_environment();
  if (outer_sandbox != nullptr) {
    std::ranges::copy(outer_sandbox->mount_points(), std::back_inserter(mount_points));
    environment.push_back(outer_sandbox->variable());
  }
  auto root = std::make_unique<PrivateRoot>(paths, mount_points);
  LaunchPlan plan{
      .arguments = harness_arguments(),
      .environment = std::move(environment),
      .streams = {input->reader.get(), output->writer.get(), standard_error->writer.get()},
      .root = root.get(),
      .ruleset = ruleset->get(),
      .filter = std::move(*filter),
      .workspace = workspace.get(),
      .outer_sandbox = outer_sandbox};
  plan.arguments.insert(plan.arguments.begin(), runtime.executable);
  auto process = launch_best(plan, options.namespaces, role);
  if (!process) {
    return tl::unexpected(process.error());
  }
  return Sandbox{std::move(root),
                 std::move(workspace),
                 std::move(*process),
                 Channel(std::move(input->writer), std::move(output->reader), Route::kDirect),
                 std::move(standard_error->reader),
                 plan.namespaces,
                 abi,
                 allowed};
}

tl::expected<ChildFilters, RunResult> child_filters(const ProcessOptions& options,
                                                    const Sandbox& sandbox) {
  const FilterOptions& allowed = sandbox.filter_options;
  const bool has_outer_sandbox = options.outer_sandbox != nullptr;
  const FilterKind in_outer_sandbox = OuterSandbox::bounds_processes(sandbox.namespaces)
                                          ? FilterKind::kOuterSandbox
                                          : FilterKind::kOuterSandboxNoFork;
  const auto trapping =
      compile_filter(has_outer_sandbox ? in_outer_sandbox : FilterKind::kTrappingChild, allowed);
  if (!trapping) {
    return tl::unexpected(launch_failed({LaunchStep::kSeccomp, trapping.error()}));
  }
  return ChildFilters{options.notification && !has_outer_sandbox
                          ? compile_filter(FilterKind::kNotifyingChild, allowed).value_or("")
                          : "",
                      *trapping};
}

std::vector<std::string> protections_of(const Sandbox& sandbox, const ConfinedChild& child,
                                        const GuardRules& guard) {
  std::vector<std::string> names = {"no_new_privs", "no_capabilities", "rlimits", "seccomp"};
  if (child.notifies) {
    names.emplace_back("seccomp_notification");
  }
  if (sandbox.landlock_abi > 0) {
    names.emplace_back("landlock");
  }
  if (sandbox.namespaces == NamespaceMode::kUser) {
    names.emplace_back("user_namespace");
  }
  if (sandbox.namespaces != NamespaceMode::kNone) {
    names.insert(names.end(), {"private_root", "pid_namespace", "network_namespace",
                               "ipc_namespace", "uts_namespace"});
  }
  if (!guard.trips.empty()) {
    names.emplace_back("guard");
  }
  return names;
}

// An interpreter that dies before the harness runs has said why only on stderr.
RunResult with_error_output(RunResult result, const Sandbox& sandbox) {
  std::string text;
  if (error_code_of(result) == ErrorCode::kStartUp && read_some(sandbox.standard_error, text)) {
    return failure(ErrorCode::kStartUp, printable_line(text));
  }
  return result;
}

bool has_ended(const Sandbox& sandbox) {
  return std::visit([](const auto& process) { return process.has_ended(); }, sandbox.process);
}

// On Linux, a PID namespace is empty by the time its first process is reaped. Without one, and
// under gVisor, which has no Landlock, only the parent can reap the child, so it gets the chance.
void let_parent_reap(Sandbox& sandbox, const Monitor& monitor) {
  if ((sandbox.namespaces == NamespaceMode::kNone || landlock_abi() == 0) &&
      monitor.child_may_live()) {
    sandbox.channel.hang_up();
    const Clock::time_point deadline = deadline_in(kReapingTime);
    // Not std::visit, which may throw: destructors call this.
    if (const auto* launched = std::get_if<ProcessGroup>(&sandbox.process)) {
      launched->await_exit(deadline);
    } else if (const auto* forked = std::get_if<ForkedProcess>(&sandbox.process)) {
      forked->await_exit(deadline);
    }
  }
}

}  // namespace snipgate::executor
