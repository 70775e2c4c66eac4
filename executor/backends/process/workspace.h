// A sandbox's working folder: a tmpfs in its mount namespace, or else a folder on the host.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "executor/backend.h"
#include "executor/backends/process/namespaces.h"

namespace snipgate::executor {

// Fixed when a sandbox is launched, so it serves only jobs with the same rules.
struct WorkspaceRules {
  std::uint64_t bytes = 0;
  std::uint64_t files = 0;
  bool writable = false;

  bool operator==(const WorkspaceRules&) const = default;
};

WorkspaceRules workspace_rules(const Job& job);

// Has to outlive the sandbox's processes. Under rules without bytes, every step does nothing.
class Workspace {
 public:
  // `landlock_abi` is that of the sandbox's ruleset. A folder on the host is made in `site`, or
  // else among the temporary files.
  Workspace(const WorkspaceRules& rules, int landlock_abi, std::string site = "")
      : rules_(rules), landlock_abi_(landlock_abi), site_(std::move(site)) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  // Launching. Each of the four leaves errno set when it returns false.

  // Before each attempt.
  bool plan(NamespaceMode mode);
  // In a fork server's mount namespace, before `enter`: takes away the workspace that was mounted
  // there last. Async-signal-safe.
  bool unmount_last() const;
  // Between clone and exec, in the private root and with the ruleset (or -1) not yet enforced:
  // makes the workspace the current directory, or else the root. Async-signal-safe.
  bool enter(int ruleset) const;
  // After the attempt that succeeded.
  bool adopt();

  // The empty folders that the private root must have, to mount the workspace on.
  std::vector<std::string> mount_points() const;
  // The sandbox's current directory.
  std::string path() const;
  // For RLIMIT_FSIZE.
  std::uint64_t longest_file() const;
  // The top folder, or -1.
  int descriptor() const { return folder_.get(); }
  // As the tmpfs itself reports. A cap that the kernel does not hold is polled.
  bool kernel_caps_bytes() const { return kernel_caps_bytes_; }
  bool kernel_caps_files() const { return kernel_caps_files_; }

  // One run.

  // It returns once the child is dead or stopped, and soon after its first token is stopped. A
  // polled cap stops both.
  using Run = std::function<RunResult(const std::stop_token& stop, const std::stop_token& kill)>;

  // The result gets the workspace's protections, and is replaced if a cap was passed. The workspace
  // is then emptied.
  RunResult serve(const Job& job, const std::stop_token& stop, const Run& run);
  // The same for a cell, whose files stay. With `state_lost`, the child must be ended and the
  // workspace cleared.
  RunResult serve_cell(const Job& job, const std::stop_token& stop, const Run& run);
  // Call it only while no snippet's child lives.
  bool clear();
  // False once it could not be verified empty: the sandbox must then be discarded.
  bool reusable() const { return reusable_; }

 private:
  bool make_folder();
  bool mount_tmpfs() const;
  bool supply(std::span<const SuppliedFile> files) const;

  WorkspaceRules rules_;
  int landlock_abi_;
  std::string site_;
  bool reusable_ = true;
  bool kernel_caps_bytes_ = false;
  bool kernel_caps_files_ = false;
  // Where no mount can be made read-only, the folders' modes keep the sandbox from writing.
  bool is_closed_by_modes_ = false;
  std::string mount_options_;
  std::string options_without_inodes_;
  // Carries the descriptor of the tmpfs out of the namespace.
  std::optional<Pipe> fd_socket_;
  // Empty for a tmpfs.
  std::string host_path_;
  // For a folder on the host, this also holds the lock that marks it as in use.
  Descriptor folder_;
};

}  // namespace snipgate::executor
