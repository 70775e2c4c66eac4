#include "executor/backends/process/process_backend.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "executor/backends/process/landlock.h"
#include "executor/backends/process/launcher.h"
#include "executor/backends/process/pool.h"
#include "executor/backends/process/seccomp_filter.h"
#include "executor/errors.h"
#include "executor/protocol/monitor.h"

namespace snipgate::executor {

// A confined interpreter that waits for the harness.
struct Sandbox {
  // First, so that it goes after the processes.
  std::unique_ptr<Workspace> workspace;
  ProcessGroup process;
  Channel channel;
  // The interpreter's stderr until the harness takes over.
  Descriptor standard_error;
  NamespaceMode namespaces;
  int landlock_abi;
};

namespace {

// How long the parent gets to kill and reap its child, before both are killed from here.
constexpr std::chrono::seconds kReapingTime{5};
// For a run in the pool whose parent or child dies before it has the snippet.
constexpr int kMostAttempts = 3;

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

// Takes the best namespaces that the host allows, and none only if Landlock is there instead.
tl::expected<ProcessGroup, LaunchError> launch_best(LaunchPlan& plan, bool try_namespaces) {
  std::vector<NamespaceMode> modes;
  if (try_namespaces) {
    modes = plan.outer_sandbox != nullptr ? OuterSandbox::modes() : namespace_modes();
  }
  if (plan.ruleset >= 0) {
    modes.push_back(NamespaceMode::kNone);
  }
  LaunchError last{LaunchStep::kNamespaces, EOPNOTSUPP};
  for (const NamespaceMode mode : modes) {
    plan.namespaces = mode;
    auto process = launch(plan);
    if (process || process.error().step != LaunchStep::kNamespaces) {
      return process;
    }
    last = process.error();
  }
  return tl::unexpected(last);
}

tl::expected<Sandbox, LaunchError> start_sandbox(const Runtime& runtime,
                                                 const ProcessOptions& options,
                                                 const WorkspaceRules& files = {}) {
  OuterSandbox* const outer_sandbox = options.outer_sandbox;
  auto filter = compile_filter(
      outer_sandbox != nullptr ? FilterKind::kOuterSandbox : FilterKind::kParent, files.writable);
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
  const PrivateRoot root(paths, mount_points);
  LaunchPlan plan{
      .arguments = harness_arguments(),
      .environment = std::move(environment),
      .streams = {input->reader.get(), output->writer.get(), standard_error->writer.get()},
      .root = &root,
      .ruleset = ruleset->get(),
      .filter = std::move(*filter),
      .workspace = workspace.get(),
      .outer_sandbox = outer_sandbox};
  plan.arguments.insert(plan.arguments.begin(), runtime.executable);
  auto process = launch_best(plan, options.namespaces);
  if (!process) {
    return tl::unexpected(process.error());
  }
  return Sandbox{std::move(workspace),
                 std::move(*process),
                 Channel(std::move(input->writer), std::move(output->reader), Route::kDirect),
                 std::move(standard_error->reader),
                 plan.namespaces,
                 abi};
}

tl::expected<ChildFilters, RunResult> child_filters(const ProcessOptions& options,
                                                    const Sandbox& sandbox) {
  const bool changes_files = sandbox.workspace->writable();
  const bool has_outer_sandbox = options.outer_sandbox != nullptr;
  const FilterKind in_outer_sandbox = OuterSandbox::bounds_processes(sandbox.namespaces)
                                          ? FilterKind::kOuterSandbox
                                          : FilterKind::kOuterSandboxNoFork;
  const auto trapping = compile_filter(
      has_outer_sandbox ? in_outer_sandbox : FilterKind::kTrappingChild, changes_files);
  if (!trapping) {
    return tl::unexpected(launch_failed({LaunchStep::kSeccomp, trapping.error()}));
  }
  return ChildFilters{options.notification && !has_outer_sandbox
                          ? compile_filter(FilterKind::kNotifyingChild, changes_files).value_or("")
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

// A PID namespace is empty by the time its first process is reaped. Without one, only the parent
// can reap the child, so it gets the chance.
void let_parent_reap(Sandbox& sandbox, const Monitor& monitor) {
  if (sandbox.namespaces == NamespaceMode::kNone && monitor.child_may_live()) {
    sandbox.channel.hang_up();
    sandbox.process.await_exit(deadline_in(kReapingTime));
  }
}

// Jobs with the same key can share a warm parent.
std::string parent_key(const Job& job) {
  const auto [bytes, files, writable] = workspace_rules(job);
  return fmt::format("{} {} {} {} {}", bytes, files, writable, job.figures,
                     encode_fields(job.preload));
}

}  // namespace

struct ProcessBackend::Parent {
  Parent(LauncherThread thread, Sandbox started)
      : launcher(std::move(thread)), sandbox(std::move(started)), monitor(sandbox.channel) {}
  Parent(const Parent&) = delete;
  Parent& operator=(const Parent&) = delete;
  ~Parent() { let_parent_reap(sandbox, monitor); }

  LauncherThread launcher;
  Sandbox sandbox;
  Monitor monitor;
};

ProcessBackend::ProcessBackend(Runtime runtime, ProcessOptions options, std::size_t pool_size)
    : runtime_(std::move(runtime)),
      options_(options),
      pool_(pool_size > 0 ? std::make_unique<Pool<Parent>>(pool_size) : nullptr) {}

ProcessBackend::~ProcessBackend() = default;

tl::expected<ConfinedChild, RunResult> ProcessBackend::prepare(std::unique_ptr<Parent>& parent,
                                                               const Job& job,
                                                               const std::stop_token& stop) const {
  if (!parent) {
    LauncherThread launcher;
    std::optional<tl::expected<Sandbox, LaunchError>> sandbox;
    const auto start = [&] {
      sandbox.emplace(start_sandbox(runtime_, options_, workspace_rules(job)));
    };
    if (!pool_) {
      start();
    } else if (const auto ran = launcher.run(start); !ran) {
      return tl::unexpected(launch_failed({LaunchStep::kProcess, ran.error()}));
    }
    if (!*sandbox) {
      return tl::unexpected(launch_failed(sandbox->error()));
    }
    parent = std::make_unique<Parent>(std::move(launcher), std::move(**sandbox));
  }
  Monitor& monitor = parent->monitor;
  return monitor.warm(runtime_, pool_ ? job.preload : std::vector<std::string>(), stop, job.figures)
      .and_then([&] { return child_filters(options_, parent->sandbox); })
      .and_then(
          [&](const ChildFilters& filters) { return monitor.spawn(setup_for(job, filters), stop); })
      .map_error(
          [&](RunResult result) { return with_error_output(std::move(result), parent->sandbox); });
}

RunResult ProcessBackend::run_on(std::unique_ptr<Parent>& parent, const Job& job,
                                 const std::stop_token& stop) const {
  const auto child = prepare(parent, job, stop);
  if (!child) {
    return child.error();
  }
  const Clock::time_point started = Clock::now();
  const GuardRules guard = options_.guard ? job.guard : GuardRules{};
  // This empties the workspace too: the child is then gone, and the next is not forked yet.
  RunResult result =
      parent->sandbox.workspace->serve(job, stop, [&](const std::stop_token& ending) {
        RunResult ran = parent->monitor.run(job, guard, ending);
        if (options_.outer_sandbox == nullptr) {
          ran.protections = protections_of(parent->sandbox, *child, guard);
        }
        return ran;
      });
  result.timings.run_ms = milliseconds_since(started);
  return result;
}

void ProcessBackend::recycle(std::unique_ptr<Parent>& parent, const Job& job) const {
  if (!parent || !parent->monitor.usable() || !parent->sandbox.workspace->reusable()) {
    parent.reset();
    return;
  }
  const auto filters = child_filters(options_, parent->sandbox);
  if (filters && parent->monitor.is_warm()) {
    // The next job most likely has the same limits, and needs no further module.
    parent->monitor.fork_child({{}, job.limits.cpu, job.limits.memory_bytes, *filters});
  }
}

RunResult ProcessBackend::run(const Job& job, const std::stop_token& stop) {
  const Clock::time_point started = Clock::now();
  for (const std::string& kind : job.guard.trips) {
    if (!error_code_named("guard-" + kind, RunStatus::kViolation)) {
      return failure(ErrorCode::kMissingProtection,
                     fmt::format("the guard has no rule `{}`", printable_line(kind)));
    }
  }
  RunResult result = failure(ErrorCode::kCancelled);
  if (!pool_) {
    std::unique_ptr<Parent> parent;
    result = run_on(parent, job, stop);
  } else if (const auto lease = pool_->borrow(parent_key(job), job.tenant, stop)) {
    std::unique_ptr<Parent>& parent = lease->parent();
    bool again = true;
    for (int attempt = 0; again && attempt < kMostAttempts; ++attempt) {
      result = run_on(parent, job, stop);
      again = parent && parent->monitor.died_unused() && result.status == RunStatus::kUnavailable;
      recycle(parent, job);
    }
  }
  result.timings.start_ms = milliseconds_since(started) - result.timings.run_ms;
  return result;
}

std::optional<RunResult> ProcessBackend::warm_up(const Job& job, std::size_t count,
                                                 const std::stop_token& stop) {
  // Held to the end, or the same parent would be lent each time. None is waited for: two callers
  // could each hold what the other wants.
  std::vector<Pool<Parent>::Lease> leases;
  while (pool_ && leases.size() < count) {
    auto lease = pool_->borrow_if_free(parent_key(job));
    if (!lease) {
      break;
    }
    std::unique_ptr<Parent>& parent = leases.emplace_back(std::move(*lease)).parent();
    if (parent && parent->sandbox.process.has_ended()) {
      parent.reset();
    }
    if (const auto child = prepare(parent, job, stop); !child) {
      recycle(parent, job);
      return child.error();
    }
  }
  return std::nullopt;
}

RunResult ProcessBackend::introspect(const Introspection& introspection,
                                     const std::stop_token& stop) {
  const auto filter = compile_filter(FilterKind::kRefusingChild);
  if (!filter) {
    return launch_failed({LaunchStep::kSeccomp, filter.error()});
  }
  auto sandbox = start_sandbox(runtime_, options_);
  if (!sandbox) {
    return launch_failed(sandbox.error());
  }
  // The parent imports nothing: the libraries' code runs in the child, under its limits.
  Monitor monitor(sandbox->channel);
  const auto child = monitor.warm(runtime_, {}, stop).and_then([&] {
    return monitor.spawn(
        {{}, introspection.limits.cpu, introspection.limits.memory_bytes, {"", *filter}}, stop);
  });
  RunResult result =
      child ? monitor.introspect(introspection, stop) : with_error_output(child.error(), *sandbox);
  let_parent_reap(*sandbox, monitor);
  return result;
}

}  // namespace snipgate::executor
