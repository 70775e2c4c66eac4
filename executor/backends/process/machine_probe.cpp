#include "executor/backends/process/machine_probe.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/seccomp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "executor/backends/process/landlock.h"
#include "executor/backends/process/launcher.h"
#include "executor/backends/process/privileges.h"
#include "executor/backends/process/recent_linux.h"
#include "executor/backends/process/seccomp_filter.h"
#include "executor/backends/process/workspace.h"

namespace snipgate::executor {
namespace {

using Probe = tl::expected<void, int>;

HostCheck feature(std::string name, const Probe& probe, bool required, std::string detail,
                  std::string advice) {
  if (!probe) {
    return {std::move(name), false, required, error_text(probe.error()), std::move(advice)};
  }
  return {std::move(name), true, required, std::move(detail), ""};
}

Probe try_plainly(const std::function<bool()>& probe) {
  return try_in_child(NamespaceMode::kNone, probe);
}

Probe try_seccomp() {
  return compile_filter(FilterKind::kParent).and_then([](const std::string& filter) {
    return try_plainly([&] {
      return forbid_new_privileges() && load_filter(filter, 0) == 0 &&
             socket(AF_INET, SOCK_STREAM, 0) < 0;
    });
  });
}

Probe try_notification() {
  return compile_filter(FilterKind::kNotifyingChild).and_then([](const std::string& filter) {
    return try_plainly([&] {
      return forbid_new_privileges() && load_filter(filter, SECCOMP_FILTER_FLAG_NEW_LISTENER) >= 0;
    });
  });
}

Probe try_landlock(int abi) {
  return make_ruleset(abi, {}).and_then([](const Descriptor& ruleset) {
    return try_plainly([&] {
      return forbid_new_privileges() && enforce_ruleset(ruleset.get()) && open("/", O_RDONLY) < 0;
    });
  });
}

// The error is that of the best mode.
tl::expected<NamespaceMode, int> try_namespaces() {
  PrivateRoot root({{"/dev/null"}});
  int first_error = 0;
  for (const NamespaceMode mode : namespace_modes()) {
    const Probe probe = !root.plan(mode) ? Probe(tl::unexpected(errno))
                                         : try_in_child(mode, [&] { return root.enter(mode); });
    if (probe) {
      return mode;
    }
    first_error = first_error == 0 ? probe.error() : first_error;
  }
  return tl::unexpected(first_error);
}

const char* describe(NamespaceMode mode) {
  if (mode == NamespaceMode::kChroot) {
    return "a chroot, with PID, network, IPC and UTS namespaces, as root";
  }
  return mode == NamespaceMode::kUser ? "user, mount, PID, network, IPC and UTS namespaces"
                                      : "mount, PID, network, IPC and UTS namespaces, as root";
}

const char* describe(const Workspace& workspace, bool on_host) {
  if (on_host) {
    return "a private folder under TMPDIR, whose caps are polled";
  }
  if (workspace.kernel_caps_bytes()) {
    return workspace.kernel_caps_files() ? "a private tmpfs, whose caps the kernel enforces"
                                         : "a private tmpfs, whose number of files is polled";
  }
  return "a private tmpfs, whose caps are polled";
}

HostCheck check_workspace(NamespaceMode mode) {
  Workspace workspace({.bytes = 1, .files = 1, .writable = true}, 0);
  PrivateRoot root({{"/dev/null"}}, workspace.mount_points());
  const bool on_host = mode == NamespaceMode::kNone;
  Probe probe = !root.plan(mode) || !workspace.plan(mode)
                    ? Probe(tl::unexpected(errno))
                    : try_in_child(mode, [&] {
                        return (on_host || root.enter(mode)) && workspace.enter(-1);
                      });
  if (probe && !workspace.adopt()) {
    probe = tl::unexpected(errno);
  }
  return feature("workspace", probe, false, describe(workspace, on_host),
                 on_host ? "Set TMPDIR to a folder that this user can write. Until then, only "
                           "policies without files run."
                         : "Allow mounting a tmpfs. Until then, only policies without files run.");
}

}  // namespace

bool kernel_counts_threads() {
  if (getuid() != 0 && geteuid() != 0) {
    return true;
  }
  const auto is_refused_a_process = [] {
    const rlimit none{};
    if (!drop_capabilities() || setrlimit(RLIMIT_NPROC, &none) != 0) {
      return false;
    }
    const long pid = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (pid == 0) {
      syscall(SYS_exit_group, 0);
    }
    if (pid > 0) {
      waitpid(static_cast<pid_t>(pid), nullptr, 0);
    }
    return pid < 0 && errno == EAGAIN;
  };
  // Only a kernel without notification needs the answer. Each child checks it again.
  static const bool counts =
      !compile_filter(FilterKind::kNotifyingChild) && try_plainly(is_refused_a_process);
  return counts;
}

std::vector<HostCheck> probe_machine() {
  const int abi = landlock_abi();
  const Probe landlock = try_landlock(abi);
  const auto namespaces = try_namespaces();
  const std::string outer_sandbox = "Run outside the container or sandbox that denies it.";
  return {
      feature("no_new_privs", try_plainly(forbid_new_privileges), true,
              "no program can raise the sandbox's privileges", outer_sandbox),
      feature("no_capabilities", try_plainly(drop_capabilities), true,
              "every capability can be dropped", outer_sandbox),
      feature("rlimits", try_plainly([] { return lower_shared_limits(0); }), true,
              "resource limits can be lowered", outer_sandbox),
      feature("seccomp", try_seccomp(), true, "system calls are denied by default",
              "Use a kernel with CONFIG_SECCOMP_FILTER, and not an emulator that lacks it."),
      feature("seccomp_notification", try_notification(), false,
              "a denied system call is named by the kernel",
              "Nothing to do: calls are denied all the same, and the child names them itself."),
      feature(
          "landlock", landlock, !namespaces, fmt::format("ABI {}", abi),
          "Use Linux 5.13 or newer with `landlock` in the kernel's `lsm=` list; in a container, "
          "allow the landlock system calls."),
      feature("private_root", namespaces.map([](NamespaceMode) {}), !landlock,
              describe(namespaces.value_or(NamespaceMode::kNone)),
              has_mount_namespaces()
                  ? "Allow unprivileged user namespaces (on Ubuntu, by an AppArmor profile for "
                    "snipgate). Without them, the names and sizes of files stay visible."
                  : "This kernel, probably an old gVisor, has no mount namespaces. Upgrade it, or "
                    "run as root with CAP_SYS_ADMIN and a TMPDIR that can be written."),
      check_workspace(namespaces.value_or(NamespaceMode::kNone)),
  };
}

}  // namespace snipgate::executor
