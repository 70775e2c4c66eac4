#include "executor/backends/process/workspace.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/file_names.h"
#include "executor/backends/process/fd_passing.h"
#include "executor/backends/process/folder_tree.h"
#include "executor/backends/process/landlock.h"
#include "executor/backends/process/temporary_folder.h"

namespace snipgate::executor {
namespace {

// Not /workspace, where many a development container keeps the runtime.
constexpr const char* kMountPoint = "/snipgate-workspace";
constexpr std::string_view kFolderPrefix = "snipgate-workspace-";
constexpr std::chrono::milliseconds kPollingPeriod{10};

// Measures the folder again and again while `run` runs, and stops it at a cap.
RunResult run_polled(const Descriptor& folder, const Limits& limits, const std::stop_token& stop,
                     const Workspace::Run& run, std::optional<ErrorCode>& passed) {
  std::stop_source ending;
  std::stop_source over_cap;
  const std::stop_callback forward(stop, [&ending] { ending.request_stop(); });
  const std::jthread poller([&](const std::stop_token& done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, done, kPollingPeriod, [&] { return done.stop_requested(); })) {
      passed = cap_passed_in(folder, limits.workspace);
      if (passed) {
        over_cap.request_stop();
        ending.request_stop();
        return;
      }
    }
  });
  return run(ending.get_token(), over_cap.get_token());
}

// `refusal`, with the fields of `result` that are reported whatever the status.
RunResult replace_result(RunResult result, RunResult refusal) {
  refusal.protections = std::move(result.protections);
  refusal.timings = result.timings;
  refusal.peak_memory_bytes = result.peak_memory_bytes;
  refusal.standard_output = std::move(result.standard_output);
  refusal.standard_error = std::move(result.standard_error);
  refusal.displays = std::move(result.displays);
  refusal.calls = std::move(result.calls);
  refusal.state_lost = result.state_lost;
  return refusal;
}

}  // namespace

WorkspaceRules workspace_rules(const Job& job) {
  const WorkspaceLimits& limits = job.limits.workspace;
  return limits.bytes == 0 ? WorkspaceRules{}
                           : WorkspaceRules{limits.bytes, limits.files, job.guard.writes_files};
}

Workspace::~Workspace() {
  // A tmpfs too, since a fork server still has its last fork's mounted.
  if (folder_ && empty_folder(folder_) && !host_path_.empty()) {
    rmdir(host_path_.c_str());
  }
}

std::vector<std::string> Workspace::mount_points() const {
  return rules_.bytes == 0 ? std::vector<std::string>{} : std::vector<std::string>{kMountPoint};
}

std::string Workspace::path() const {
  if (rules_.bytes == 0) {
    return "/";
  }
  return host_path_.empty() ? kMountPoint : host_path_;
}

// The kernel's caps are a little above ours, so that a snippet that has run into one, and left a
// file cut short, is found to be over.
std::uint64_t Workspace::longest_file() const { return rules_.writable ? rules_.bytes + 1 : 0; }

bool Workspace::plan(NamespaceMode mode) {
  if (rules_.bytes == 0) {
    return true;
  }
  fd_socket_.reset();
  if (mode == NamespaceMode::kNone) {
    return make_folder();
  }
  is_closed_by_modes_ = mode == NamespaceMode::kChroot && !rules_.writable;
  options_without_inodes_ = fmt::format("mode={},size={}", is_closed_by_modes_ ? "500" : "700",
                                        workspace_bytes_for(rules_.bytes + 1));
  // The top folder is an inode too.
  mount_options_ = fmt::format("{},nr_inodes={}", options_without_inodes_, rules_.files + 2);
  fd_socket_ = open_socket_pipe();
  return fd_socket_.has_value();
}

bool Workspace::make_folder() {
  auto made = make_temporary_folder(site_, kFolderPrefix, [](const TemporaryFolder& abandoned) {
    return empty_folder(abandoned.folder);
  });
  if (made) {
    host_path_ = std::move(made->path);
    folder_ = std::move(made->folder);
  }
  return made.has_value();
}

bool Workspace::mount_tmpfs() const {
  constexpr unsigned long kInert = MS_NOSUID | MS_NODEV | MS_NOEXEC;
  const auto mount_with = [](const std::string& options) {
    return mount("tmpfs", kMountPoint, "tmpfs", kInert, options.c_str()) == 0;
  };
  // gVisor may not know nr_inodes.
  if (!mount_with(mount_options_) && (errno != EINVAL || !mount_with(options_without_inodes_))) {
    return false;
  }
  const Descriptor top(open(kMountPoint, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!top || !send_descriptor(fd_socket_->writer, top.get())) {
    return false;
  }
  // A read-only view covers the mount, and only the host's descriptor still leads beneath it.
  return rules_.writable || is_closed_by_modes_ ||
         (mount(kMountPoint, kMountPoint, nullptr, MS_BIND, nullptr) == 0 &&
          mount(nullptr, kMountPoint, nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY | kInert,
                nullptr) == 0);
}

bool Workspace::unmount_last() const {
  // A read-only one is two mounts.
  while (rules_.bytes != 0) {
    if (umount2(kMountPoint, MNT_DETACH) != 0) {
      return errno == EINVAL;
    }
  }
  return true;
}

bool Workspace::enter(int ruleset) const {
  if (rules_.bytes == 0) {
    return chdir("/") == 0;
  }
  // The sandbox cannot change it, so the host can always list what it makes.
  umask(S_IRWXG | S_IRWXO);
  const bool entered =
      fd_socket_ ? mount_tmpfs() && chdir(kMountPoint) == 0 : fchdir(folder_.get()) == 0;
  return entered && (ruleset < 0 || grant_current_folder(ruleset, landlock_abi_, rules_.writable));
}

bool Workspace::adopt() {
  if (!fd_socket_) {
    return true;
  }
  folder_ = receive_descriptor(fd_socket_->reader);
  fd_socket_.reset();
  struct statfs status {};
  if (!folder_ || fstatfs(folder_.get(), &status) != 0) {
    return false;
  }
  const auto block = static_cast<std::uint64_t>(status.f_bsize);
  kernel_caps_bytes_ = status.f_blocks > 0 && block > 0 &&
                       status.f_blocks - 1 <= workspace_bytes_for(rules_.bytes + 1) / block;
  kernel_caps_files_ = status.f_files == rules_.files + 2;
  return true;
}

bool Workspace::supply(std::span<const SuppliedFile> files) const {
  return std::all_of(files.begin(), files.end(), [this](const SuppliedFile& supplied) {
    // No snippet can write in this folder, so no link can lie on the way.
    for (std::size_t slash = 0;
         (slash = supplied.name.find('/', slash + 1)) != std::string::npos;) {
      mkdirat(folder_.get(), supplied.name.substr(0, slash).c_str(),
              is_closed_by_modes_ ? S_IRUSR | S_IXUSR : S_IRWXU);
    }
    unlinkat(folder_.get(), supplied.name.c_str(), 0);
    const Descriptor file(openat(folder_.get(), supplied.name.c_str(),
                                 O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR));
    return file && write_all(file, supplied.content);
  });
}

RunResult Workspace::serve(const Job& job, const std::stop_token& stop, const Run& run) {
  // A library may have left something as it loaded.
  if (!clear()) {
    return failure(ErrorCode::kStartUp, "the workspace is gone, or could not be emptied");
  }
  RunResult result = serve_cell(job, stop, run);
  // Before the next child is forked: libraries look for settings in the current directory.
  clear();
  return result;
}

RunResult Workspace::serve_cell(const Job& job, const std::stop_token& stop, const Run& run) {
  if (const auto error = error_in_files(job)) {
    return failure(ErrorCode::kSuppliedFiles, *error);
  }
  if (rules_.bytes == 0) {
    return run(stop, {});
  }
  // A child that may write puts the files in itself.
  if (!rules_.writable && !supply(job.files)) {
    return failure(
        ErrorCode::kStartUp,
        fmt::format("the files could not be put in the workspace ({})", error_text(errno)));
  }
  const bool is_capped = kernel_caps_bytes_ && kernel_caps_files_;
  const bool polled = rules_.writable && !is_capped;
  std::optional<ErrorCode> passed;
  RunResult result = polled ? run_polled(folder_, job.limits, stop, run, passed) : run(stop, {});
  passed = passed ? passed : cap_passed_in(folder_, job.limits.workspace);
  if (passed && result.status != RunStatus::kViolation && !stop.stop_requested()) {
    result = replace_result(std::move(result), failure(*passed, job.limits));
  }
  // No kernel holds this folder to its cap, so each further cell could add to it.
  result.state_lost = result.state_lost || (job.is_cell && polled && passed);
  if (kernel_caps_bytes_) {
    result.protections.emplace_back("workspace_tmpfs");
  }
  if (!is_capped) {
    result.protections.emplace_back("workspace_polled");
  }
  if (!rules_.writable) {
    result.protections.emplace_back("workspace_read_only");
  }
  return result;
}

bool Workspace::clear() {
  if (rules_.bytes == 0) {
    return true;
  }
  // A cleaner of temporary files may have removed the folder, which then looks empty. Its times
  // would tell the next run about this one.
  struct stat status {};
  reusable_ = reusable_ && fstat(folder_.get(), &status) == 0 && status.st_nlink > 0 &&
              empty_folder(folder_) && futimens(folder_.get(), nullptr) == 0;
  return reusable_;
}

}  // namespace snipgate::executor
