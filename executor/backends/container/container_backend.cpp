#include "executor/backends/container/container_backend.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <thread>

#include "base/file_names.h"
#include "base/sha256.h"
#include "executor/backends/container/container.h"
#include "executor/backends/process/seccomp_filter.h"
#include "executor/backends/process/visible_paths.h"
#include "executor/backends/process/workspace.h"
#include "executor/errors.h"
#include "executor/protocol/monitor.h"
#include "executor/runtime/python_sources.h"

namespace snipgate::executor {
namespace {

constexpr std::chrono::seconds kEntryTime{60};
// For the stages of start-up together, each of which has a deadline of its own.
constexpr std::chrono::seconds kContainerStartUpTime{200};
// The snippet's own limit is an rlimit, and counts from the loaded libraries on.
constexpr std::uint64_t kRoomForLibraries = std::uint64_t{768} << 20U;

constexpr auto kRequiredInContainer = std::to_array<std::string_view>(
    {"no_new_privs", "no_capabilities", "unprivileged_user", "rlimits", "seccomp", "private_root",
     "read_only_root", "pid_namespace", "network_namespace", "cgroup_memory", "cgroup_cpu",
     "cgroup_pids"});

ContainerPlan container_plan(const InspectedImage& image, const Limits& limits) {
  constexpr std::uint64_t kBeyondAnyMachine = std::uint64_t{1} << 48U;
  const std::chrono::milliseconds wall = std::min<std::chrono::milliseconds>(
      limits.wall, std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::years(1)));
  // As in process/workspace.cpp, the kernel's caps are a little above the job's, so that a snippet
  // that has run into one is found to be over.
  const std::uint64_t workspace =
      limits.workspace.bytes == 0
          ? 0
          : workspace_bytes_for(std::min(limits.workspace.bytes, kBeyondAnyMachine) + 1);
  return {.image = image.id,
          .command = {image.runtime.executable, "-ISBc",
                      std::string(python_source("backends/container/entry.py"))},
          .memory_bytes =
              std::min(limits.memory_bytes, kBeyondAnyMachine) + workspace + kRoomForLibraries,
          .workspace_bytes = workspace,
          .workspace_inodes = limits.workspace.files + 2,
          .lifetime = std::chrono::ceil<std::chrono::seconds>(wall) + kContainerStartUpTime,
          // Docker refuses more than the machine has.
          .cores = std::min(limits.cores, std::max(std::thread::hardware_concurrency(), 1U)),
          .tasks = kEngineTasks + limits.threads};
}

std::vector<std::string> own_namespaces() {
  std::vector<std::string> links;
  for (const char* kind : {"mnt", "net", "ipc", "uts"}) {
    std::error_code ignored;
    links.push_back(std::filesystem::read_symlink(fmt::format("/proc/self/ns/{}", kind), ignored));
  }
  return links;
}

// The fields of `Plan` in entry.py.
std::string entry_request(const ContainerPlan& plan, const Runtime& runtime, const Job& job,
                          const std::string& filter) {
  const WorkspaceRules workspace = workspace_rules(job);
  std::string files;
  // With a writable workspace, the child creates the supplied files.
  if (!workspace.writable) {
    for (const SuppliedFile& file : job.files) {
      append_field(files, file.name);
      append_field(files, file.content);
    }
  }
  std::vector<std::string> readable;
  std::vector<std::string> devices;
  for (const VisiblePath& visible : visible_paths(runtime)) {
    (visible.use == VisiblePath::Use::kDevice ? devices : readable).push_back(visible.path);
  }
  std::vector<std::string> command = harness_arguments();
  command.insert(command.begin(), runtime.executable);
  utsname host{};
  uname(&host);
  return encode_fields(
      {std::to_string(kContainerUser), std::to_string(plan.memory_bytes),
       std::to_string(plan.cores), std::to_string(plan.tasks), std::to_string(plan.workspace_bytes),
       std::to_string(plan.workspace_inodes),
       std::to_string(workspace.writable ? workspace.bytes + 1 : 0), std::to_string(SYS_seccomp),
       host.machine, std::string(workspace.bytes > 0 ? kContainerWorkspace : ""),
       encode_fields(own_namespaces()), encode_fields(readable), encode_fields(devices),
       encode_fields(command), encode_fields(harness_environment()), filter, files});
}

// The answer names each protection, and what stands against it. No snippet has been sent yet.
tl::expected<std::vector<std::string>, RunResult> protections_in(const Frame& answer,
                                                                 const WorkspaceRules& workspace) {
  constexpr std::uint64_t kMostFields = 64;
  const auto fields = decode_fields(answer.payload, kMostFields);
  if (answer.kind != FrameKind::kEntered || !fields) {
    return tl::unexpected(failure(ErrorCode::kStartUp, "the container broke the protocol"));
  }
  std::vector<std::string> missing(kRequiredInContainer.begin(), kRequiredInContainer.end());
  if (workspace.bytes > 0) {
    missing.emplace_back("workspace_tmpfs");
    if (!workspace.writable) {
      missing.emplace_back("workspace_read_only");
    }
  }
  std::vector<std::string> in_force;
  for (std::size_t index = 0; index + 1 < fields->size(); index += 2) {
    const std::string name = printable_line((*fields)[index]);
    const std::string_view error = (*fields)[index + 1];
    if (error.empty()) {
      in_force.push_back(name);
      std::erase(missing, name);
    } else {
      std::replace(missing.begin(), missing.end(), name,
                   fmt::format("{} ({})", name, printable_line(error)));
    }
  }
  if (!missing.empty()) {
    return tl::unexpected(
        failure(ErrorCode::kMissingProtection, fmt::format("{}", fmt::join(missing, ", "))));
  }
  return in_force;
}

tl::expected<std::vector<std::string>, RunResult> enter_container(Channel& channel,
                                                                  const WorkspaceRules& workspace,
                                                                  const std::string& request,
                                                                  const std::stop_token& stop) {
  const Clock::time_point deadline = deadline_in(kEntryTime);
  const auto answer = channel.send(FrameKind::kEnter, request, deadline, stop).and_then([&] {
    return channel.receive(deadline, stop);
  });
  if (!answer) {
    return tl::unexpected(failure(
        ErrorCode::kStartUp, answer.error() == Interruption::kDeadline
                                 ? fmt::format("there was no container in {} s", kEntryTime.count())
                                 : "the container ended"));
  }
  return protections_in(*answer, workspace);
}

// A container whose child is confined, and waits for a snippet.
struct StartedContainer {
  explicit StartedContainer(Pipe streams)
      : channel(std::move(streams.writer), std::move(streams.reader)), monitor(channel) {}

  Channel channel;
  Monitor monitor;
  std::vector<std::string> protections;
};

tl::expected<std::unique_ptr<StartedContainer>, RunResult> start_in(Container& container,
                                                                    const InspectedImage& image,
                                                                    const Job& job,
                                                                    const std::stop_token& stop) {
  const WorkspaceRules workspace = workspace_rules(job);
  // Its root is read-only, and its user is never root.
  const FilterOptions allowed{.changes_files = workspace.writable,
                              .changes_attributes = workspace.writable,
                              .has_threads = job.limits.threads > 1,
                              .kernel_counts_threads = true};
  const auto parent = compile_filter(FilterKind::kParent, allowed);
  const auto trapping = compile_filter(FilterKind::kTrappingChild, allowed);
  if (!parent || !trapping) {
    return tl::unexpected(failure(ErrorCode::kMissingProtection, "seccomp"));
  }
  const ChildFilters filters{compile_filter(FilterKind::kNotifyingChild, allowed).value_or(""),
                             *trapping};
  ContainerPlan plan = container_plan(image, job.limits);
  // A session has no end that is known ahead. Its child is stopped between cells.
  plan.lifetime = job.is_cell ? std::chrono::seconds(0) : plan.lifetime;
  auto streams = container.start(plan);
  if (!streams) {
    return tl::unexpected(streams.error());
  }
  auto started = std::make_unique<StartedContainer>(*std::move(streams));
  auto protections = enter_container(started->channel, workspace,
                                     entry_request(plan, image.runtime, job, *parent), stop);
  if (!protections) {
    return tl::unexpected(protections.error());
  }
  Monitor& monitor = started->monitor;
  const auto child =
      monitor.warm(image.runtime, parent_setup_for(job, job.is_cell), stop).and_then([&] {
        return monitor.spawn(setup_for(job, filters), stop);
      });
  if (!child) {
    return tl::unexpected(child.error());
  }
  started->protections = std::move(*protections);
  if (child->notifies) {
    started->protections.emplace_back("seccomp_notification");
  }
  if (!job.guard.trips.empty()) {
    started->protections.emplace_back("guard");
  }
  return started;
}

class ContainerSession : public BackendSession {
 public:
  ContainerSession(std::unique_ptr<Container> container, std::unique_ptr<StartedContainer> started,
                   const Job& job)
      : container_(std::move(container)), started_(std::move(started)) {
    if (!workspace_rules(job).writable) {
      sealed_files_ = digests_of(job.files);
    }
  }

  CellOutcome run(const Job& job, const std::stop_token& stop) override {
    if (const auto error = error_in_files(job)) {
      return {.result = failure(ErrorCode::kSuppliedFiles, *error), .began = false};
    }
    if (sealed_files_ && !std::ranges::includes(*sealed_files_, digests_of(job.files))) {
      RunResult refusal = failure(ErrorCode::kSuppliedFiles,
                                  "under a policy that writes no files, a container takes them "
                                  "only with the first cell");
      // Until a cell has run, another container is as good.
      refusal.state_lost = !has_run_;
      return {.result = std::move(refusal), .began = false};
    }
    const Clock::time_point ready = Clock::now();
    CellOutcome outcome = started_->monitor.run_cell(job, job.guard, stop);
    outcome.result.timings.run_ms = milliseconds_since(ready);
    outcome.result.protections = started_->protections;
    has_run_ = has_run_ || outcome.began;
    return outcome;
  }

 private:
  static std::set<std::string> digests_of(std::span<const SuppliedFile> files) {
    std::set<std::string> digests;
    for (const SuppliedFile& file : files) {
      digests.insert(sha256(file.content) + file.name);
    }
    return digests;
  }

  std::unique_ptr<Container> container_;
  std::unique_ptr<StartedContainer> started_;
  // Of a read-only workspace, which was filled as the container started.
  std::optional<std::set<std::string>> sealed_files_;
  bool has_run_ = false;
};

std::optional<RunResult> error_before_start(const Job& job, const std::stop_token& stop) {
  if (stop.stop_requested()) {
    return failure(ErrorCode::kCancelled);
  }
  if (const auto error = error_in_files(job)) {
    return failure(ErrorCode::kSuppliedFiles, *error);
  }
  return unknown_guard_rule(job.guard);
}

// The usual hints are about the host's own Python and kernel.
RunResult failed_start(RunResult result, const std::stop_token& stop) {
  const std::optional<ErrorCode> cause = error_code_of(result);
  if (stop.stop_requested() && cause != ErrorCode::kContainerLeft) {
    return failure(ErrorCode::kCancelled);
  }
  if (cause == ErrorCode::kMissingModule) {
    result.error->hint =
        "Build an image that has it, and name that with --image or SNIPGATE_IMAGE.";
  } else if (cause == ErrorCode::kStartUp || cause == ErrorCode::kMissingProtection) {
    result.error->hint =
        "Check the image and the engine's settings; docs/reference/backends.md has their needs.";
  }
  return result;
}

}  // namespace

tl::expected<std::shared_ptr<const InspectedImage>, RunResult> ContainerBackend::examine(
    const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (image_) {
    return image_;
  }
  // Without the lock, so that no run waits where it cannot be cancelled.
  lock.unlock();
  auto image = stop.stop_requested() ? tl::unexpected(failure(ErrorCode::kCancelled))
                                     : inspect_image(options_, stop);
  if (!image) {
    return tl::unexpected(failed_start(std::move(image.error()), stop));
  }
  lock.lock();
  image_ = std::make_shared<const InspectedImage>(std::move(*image));
  return image_;
}

RunResult ContainerBackend::run(const Job& job, const std::stop_token& stop) {
  const Clock::time_point began = Clock::now();
  if (auto error = error_before_start(job, stop)) {
    return *std::move(error);
  }
  const auto image = examine(stop);
  if (!image) {
    return image.error();
  }
  Container container((*image)->engine);
  auto started = start_in(container, **image, job, stop);
  if (!started) {
    return give_up(container, std::move(started.error()), stop);
  }
  const Clock::time_point ready = Clock::now();
  RunResult result = (*started)->monitor.run(job, job.guard, stop);
  result.timings.start_ms = Milliseconds(ready - began).count();
  result.timings.run_ms = milliseconds_since(ready);
  result.protections = std::move((*started)->protections);
  started->reset();
  const auto removed = container.remove();
  if (!removed) {
    return removed.error();
  }
  return result;
}

OpenedSession ContainerBackend::open_session(const Job& job, const std::stop_token& stop) {
  if (auto error = error_before_start(job, stop)) {
    return tl::unexpected(*std::move(error));
  }
  const auto image = examine(stop);
  if (!image) {
    return tl::unexpected(image.error());
  }
  auto container = std::make_unique<Container>((*image)->engine);
  auto started = start_in(*container, **image, job, stop);
  if (!started) {
    return tl::unexpected(give_up(*container, std::move(started.error()), stop));
  }
  return std::make_unique<ContainerSession>(std::move(container), *std::move(started), job);
}

RunResult ContainerBackend::give_up(Container& container, RunResult failed,
                                    const std::stop_token& stop) {
  if (const auto removed = container.remove(); !removed) {
    return removed.error();
  }
  if (error_code_of(failed) == ErrorCode::kStartUp && !stop.stop_requested()) {
    if (!container.last_error().empty()) {
      failed.error->message += fmt::format(" The engine said: {}.", container.last_error());
    }
    // The image may have been replaced.
    const std::lock_guard lock(mutex_);
    image_.reset();
  }
  return failed_start(std::move(failed), stop);
}

}  // namespace snipgate::executor
