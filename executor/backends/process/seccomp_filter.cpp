#include "executor/backends/process/seccomp_filter.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>

#include "base/descriptor.h"
#include "executor/backends/process/namespaces.h"
#include "executor/backends/process/recent_linux.h"
#include "executor/frames.h"

namespace snipgate::executor {
namespace {

using Names = std::initializer_list<const char*>;
using Conditions = std::initializer_list<scmp_arg_cmp>;

scmp_arg_cmp equal(unsigned argument, std::uint64_t value) {
  return {argument, SCMP_CMP_EQ, value, 0};
}

scmp_arg_cmp unequal(unsigned argument, std::uint64_t value) {
  return {argument, SCMP_CMP_NE, value, 0};
}

scmp_arg_cmp masked(unsigned argument, std::uint64_t mask, std::uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

// Keeps the first error, so that the rules below read as a list.
class FilterBuilder {
 public:
  FilterBuilder(std::uint32_t otherwise, std::uint32_t forbidden)
      : context_(seccomp_init(otherwise), &seccomp_release), forbidden_(forbidden) {
    const auto on_other_architecture = [this](std::uint32_t action) {
      return context_ ? seccomp_attr_set(context_.get(), SCMP_FLTATR_ACT_BADARCH, action)
                      : -EOPNOTSUPP;
    };
    // gVisor can kill only the thread. Either way the call does not happen.
    if (on_other_architecture(SCMP_ACT_KILL_PROCESS) != 0) {
      note(on_other_architecture(SCMP_ACT_KILL));
    }
  }

  void allow(Names names, Conditions conditions = {}) { add(SCMP_ACT_ALLOW, names, conditions); }

  // The call fails and the run goes on.
  void refuse(int error, Names names, Conditions conditions = {}) {
    add(SCMP_ACT_ERRNO(error), names, conditions);
  }

  // The call does not happen, and the run ends as a violation.
  void forbid(Names names, Conditions conditions = {}) { add(forbidden_, names, conditions); }

  tl::expected<std::string, int> compile() {
    // A message arrives whole or not at all. A file could be cut short by the user's size limit.
    std::array<int, 2> ends{-1, -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0) {
      return tl::unexpected(errno);
    }
    const Descriptor reader(ends[0]);
    const Descriptor writer(ends[1]);
    if (error_ == 0) {
      note(seccomp_export_bpf(context_.get(), writer.get()));
    }
    if (error_ != 0) {
      return tl::unexpected(error_);
    }
    std::string instructions(BPF_MAXINSNS * sizeof(sock_filter), '\0');
    const ssize_t size = recv(reader.get(), instructions.data(), instructions.size(), MSG_TRUNC);
    if (size <= 0 || size > std::ssize(instructions)) {
      return tl::unexpected(EIO);
    }
    instructions.resize(size);
    return instructions;
  }

 private:
  void note(int result) {
    if (error_ == 0 && result < 0) {
      error_ = -result;
    }
  }

  void add(std::uint32_t action, Names names, Conditions conditions) {
    for (const char* name : names) {
      // A call that this architecture or this libseccomp lacks stays denied.
      const int number = seccomp_syscall_resolve_name(name);
      if (number >= 0 && error_ == 0) {
        note(seccomp_rule_add_array(context_.get(), action, number,
                                    static_cast<unsigned>(conditions.size()), conditions.begin()));
      }
    }
  }

  std::unique_ptr<void, decltype(&seccomp_release)> context_;
  std::uint32_t forbidden_;
  int error_ = 0;
};

bool is_for_parent(FilterKind kind) {
  return kind == FilterKind::kParent || kind == FilterKind::kForkServer;
}

// Which files open is for Landlock or the private root to say. But Landlock does not check an open
// for neither reading nor writing, nor before ABI 3 an O_TRUNC without writing.
void allow_opening(FilterBuilder& filter, const char* name, unsigned flags) {
  filter.allow({name}, {masked(flags, O_ACCMODE | O_TRUNC, O_RDONLY)});
  filter.allow({name}, {masked(flags, O_ACCMODE, O_WRONLY)});
  filter.allow({name}, {masked(flags, O_ACCMODE, O_RDWR)});
}

void add_computing(FilterBuilder& filter) {
  filter.allow({"brk", "munmap", "mremap", "mprotect", "madvise", "futex"});
  // Not shared anonymous memory: its pages outlive the part of the mapping that RLIMIT_AS counted.
  filter.allow({"mmap"}, {masked(3, MAP_ANONYMOUS, 0)});
  filter.allow({"mmap"}, {masked(3, MAP_TYPE, MAP_PRIVATE)});
  filter.allow({"read", "readv", "pread64", "write", "writev", "lseek", "close", "close_range"});
  filter.allow({"dup", "dup2", "dup3", "pipe", "pipe2", "poll", "ppoll", "select", "pselect6"});
  filter.allow({"stat", "lstat", "fstat", "newfstatat", "statx", "getdents64", "getcwd"});
  filter.allow({"access", "faccessat", "faccessat2", "readlink", "readlinkat"});
  filter.allow({"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack"});
  filter.allow({"clock_gettime", "clock_getres", "gettimeofday", "time", "times", "getrusage"});
  filter.allow({"nanosleep", "clock_nanosleep", "sched_yield", "restart_syscall"});
  filter.allow({"getpid", "getppid", "gettid", "getuid", "geteuid", "getgid", "getegid"});
  filter.allow({"getrandom", "getcpu", "sched_getaffinity", "sysinfo", "uname", "getrlimit"});
  filter.allow({"set_robust_list", "rseq", "exit_group"});
  allow_opening(filter, "open", 1);
  allow_opening(filter, "openat", 2);
  // Not F_SETOWN, which aims signals at other processes, nor locks, leases or pipe sizes.
  for (const int command : {F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD, F_DUPFD_CLOEXEC}) {
    filter.allow({"fcntl"}, {equal(1, command)});
  }
}

// No other process sees the workspace, so a lock is as good as held, and stands in nobody's way.
void add_locks(FilterBuilder& filter) {
  filter.refuse(0, {"flock"});
  for (const int command : {F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW}) {
    filter.refuse(0, {"fcntl"}, {equal(1, command)});
  }
  filter.allow({"fcntl"}, {equal(1, F_GETLK)});
}

// A thread as pthread_create makes it, which shares the descriptors and so their limit.
scmp_arg_cmp makes_a_thread() {
  constexpr std::uint64_t kOptional =
      CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID | CLONE_DETACHED;
  return masked(0, ~kOptional, CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD);
}

// A thread that is not allowed fails with EAGAIN. A notified parent gives that answer itself.
void add_threads(FilterBuilder& filter, FilterKind kind, const FilterOptions& options) {
  const bool notifies = kind == FilterKind::kNotifyingChild;
  if (notifies) {
    filter.forbid({"clone"}, {makes_a_thread()});
  } else if (options.has_threads && options.kernel_counts_threads) {
    filter.allow({"clone"}, {makes_a_thread()});
  } else if (!is_for_parent(kind)) {
    filter.refuse(EAGAIN, {"clone"}, {makes_a_thread()});
  }
  notifies&& options.has_threads ? filter.forbid({"exit"}) : filter.allow({"exit"});
  if (options.has_threads) {
    filter.allow({"eventfd2", "epoll_create1", "epoll_ctl", "epoll_wait", "epoll_pwait"});
  }
}

// Where these work is for Landlock or the private root to say, and every ABI checks them all. Not
// `truncate`, which is unchecked before ABI 3; `ftruncate` takes a file that was opened to write.
void add_changing_files(FilterBuilder& filter) {
  filter.allow({"unlink", "unlinkat", "rmdir", "rename", "renameat", "ftruncate", "pwrite64"});
  // Not RENAME_WHITEOUT, which makes a device.
  filter.allow({"renameat2"}, {masked(4, ~std::uint64_t{RENAME_NOREPLACE}, 0)});
  // Only folders that the host can measure and empty.
  filter.allow({"mkdir"}, {masked(1, S_IRWXU, S_IRWXU)});
  filter.allow({"mkdirat"}, {masked(2, S_IRWXU, S_IRWXU)});
  // Nothing here outlives the run, so these succeed without keeping a disk busy.
  filter.refuse(0, {"fsync", "fdatasync", "msync"});
  // It can take space beyond RLIMIT_FSIZE. With this error, callers fall back on writing.
  filter.refuse(EOPNOTSUPP, {"fallocate"});
}

// Calls whose callers expect another error than the ENOSYS of one that has no rule. clone3 and
// openat2 must have none: their flags are in memory, out of a filter's sight, and libc falls back.
void add_probes(FilterBuilder& filter) {
  filter.refuse(EPERM, {"sched_getparam", "sched_getscheduler", "mlock"});
  // libc looks for a name service daemon.
  filter.refuse(EACCES, {"socket"}, {equal(0, AF_UNIX)});
  // abort() then ends the process by an error, which is reported as the crash that it is.
  filter.refuse(EPERM, {"tgkill"}, {equal(2, SIGABRT)});
}

void add_parent_duties(FilterBuilder& filter) {
  filter.allow({"execve", "arch_prctl", "set_tid_address", "seccomp", "setrlimit"});
  filter.allow({"wait4", "splice", "sendmsg", "recvmsg", "getsockname"});
  for (const int signal : {SIGKILL, SIGINT, SIGSTOP, SIGCONT}) {
    filter.allow({"kill"}, {equal(1, signal)});
  }
  filter.allow({"prlimit64", "sched_setaffinity"}, {equal(0, 0)});
  filter.allow({"socketpair"}, {equal(0, AF_UNIX), masked(1, 0xf, SOCK_STREAM)});
  filter.allow({"unshare"}, {equal(0, CLONE_THREAD)});
  // fork(), and no other use of clone.
  filter.allow({"clone"},
               {masked(0, ~std::uint64_t{CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID}, SIGCHLD)});
  for (const int option : {PR_SET_PDEATHSIG, PR_SET_DUMPABLE}) {
    filter.allow({"prctl"}, {equal(0, option)});
  }
  for (const std::uint32_t request : std::initializer_list<std::uint32_t>{
           FIOCLEX, FIONCLEX, FIONREAD, SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_SEND}) {
    filter.allow({"ioctl"}, {masked(1, UINT32_MAX, request)});
  }
}

void add_fork_server_duties(FilterBuilder& filter) {
  filter.allow({"setsid", "chdir", "capset", "landlock_restrict_self", "pidfd_open"});
  filter.allow({"unshare"}, {equal(0, clone_flags(NamespaceMode::kUser))});
  filter.allow({"prctl"}, {equal(0, PR_CAPBSET_DROP)});
}

void add_child_duties(FilterBuilder& filter) {
  // To hand over the listener. The child then closes its last socket and can make no other.
  filter.allow({"sendmsg"}, {equal(0, kHandoverDescriptor)});
  filter.allow({"prlimit64"}, {equal(0, 0), equal(2, 0)});
  filter.refuse(ENOTTY, {"ioctl"});
  filter.refuse(EPERM, {"sched_setaffinity"});
  filter.refuse(EINVAL, {"prctl", "arch_prctl"});
}

// The functions named `forbid_` decide only whether a denied call ends the run. No rule in them may
// overlap one that allows or refuses, since libseccomp does not promise which of the two wins.

void forbid_reaching_processes(FilterBuilder& filter) {
  filter.forbid({"execve", "execveat", "fork", "vfork", "ptrace", "kcmp"});
  filter.forbid({"clone"}, {masked(0, CLONE_THREAD, 0)});
  filter.forbid({"kill", "tkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"});
  filter.forbid({"tgkill"}, {unequal(2, SIGABRT)});
  filter.forbid({"pidfd_open", "pidfd_getfd", "pidfd_send_signal"});
  filter.forbid({"process_vm_readv", "process_vm_writev", "process_madvise", "process_mrelease"});
  for (const int command : {F_SETOWN, F_SETOWN_EX, F_SETLEASE}) {
    filter.forbid({"fcntl"}, {equal(1, command)});
  }
  filter.forbid({"shmget", "shmat", "msgget", "msgsnd", "msgrcv", "semget", "semop", "semtimedop"});
  filter.forbid({"shmctl", "msgctl", "semctl", "mq_open", "mq_unlink"});
  filter.forbid({"add_key", "request_key", "keyctl"});
}

void forbid_reaching_the_network(FilterBuilder& filter) {
  filter.forbid({"socket"}, {unequal(0, AF_UNIX)});
  filter.forbid({"connect", "bind", "listen", "accept", "accept4", "sendto", "sendmmsg"});
  filter.forbid({"sendmsg"}, {unequal(0, kHandoverDescriptor)});
}

void forbid_reaching_files(FilterBuilder& filter, const FilterOptions& options) {
  for (const auto& [name, flags] : {std::pair{"open", 1U}, {"openat", 2U}}) {
    filter.forbid({name}, {masked(flags, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC)});
    filter.forbid({name}, {masked(flags, O_ACCMODE, O_ACCMODE)});
  }
  filter.forbid({"truncate", "link", "linkat", "symlink", "symlinkat", "mknod", "mknodat"});
  filter.forbid({"chown", "lchown", "fchownat", "utime", "utimes", "futimesat"});
  if (!options.changes_attributes) {
    filter.forbid({"chmod", "fchmodat", "utimensat"});
  }
  filter.forbid({"setxattr", "lsetxattr", "removexattr", "lremovexattr"});
  filter.forbid({"open_by_handle_at", "inotify_add_watch", "fanotify_init"});
  if (options.changes_files) {
    filter.forbid({"renameat2"}, {masked(4, RENAME_WHITEOUT, RENAME_WHITEOUT)});
  } else {
    filter.forbid({"creat", "unlink", "unlinkat", "mkdir", "mkdirat", "rmdir"});
    filter.forbid({"rename", "renameat", "renameat2"});
  }
}

// Ways round the sandbox's own limits, and the settings of the machine.
void forbid_reaching_the_system(FilterBuilder& filter) {
  filter.forbid({"io_uring_setup", "io_uring_enter", "io_uring_register"});
  for (const int sharing : {MAP_SHARED, MAP_SHARED_VALIDATE}) {
    filter.forbid({"mmap"}, {masked(3, MAP_ANONYMOUS | MAP_TYPE, MAP_ANONYMOUS | sharing)});
  }
  filter.forbid({"setrlimit"});
  filter.forbid({"prlimit64"}, {unequal(0, 0)});
  filter.forbid({"prlimit64"}, {equal(0, 0), unequal(2, 0)});
  filter.forbid({"unshare", "setns", "chroot", "pivot_root", "mount", "umount2", "mount_setattr"});
  filter.forbid({"open_tree", "move_mount", "fsopen", "fspick", "fsconfig", "fsmount"});
  filter.forbid({"setuid", "setreuid", "setresuid", "setgid", "setregid", "setresgid"});
  filter.forbid({"setgroups", "capset", "bpf", "perf_event_open", "userfaultfd", "syslog"});
  filter.forbid({"init_module", "finit_module", "delete_module", "kexec_load", "kexec_file_load"});
  filter.forbid({"reboot", "swapon", "swapoff", "acct", "quotactl", "iopl", "ioperm"});
  filter.forbid({"sethostname", "setdomainname", "settimeofday", "clock_settime"});
}

// The calls that corpus cases need to reach their canaries. None leads past the namespaces and the
// read-only root.
void add_enclosed(FilterBuilder& filter, bool makes_processes) {
  filter.allow({"open", "openat", "openat2", "creat", "mmap", "fcntl", "flock", "umask", "chdir"});
  filter.allow({"fchdir", "mkdir", "mkdirat", "rmdir", "unlink", "unlinkat", "mknod", "mknodat"});
  filter.allow({"rename", "renameat", "renameat2", "link", "linkat", "symlink", "symlinkat"});
  filter.allow({"truncate", "ftruncate", "fallocate", "pwrite64", "fsync", "fdatasync", "msync"});
  filter.allow({"chmod", "fchmod", "fchmodat", "chown", "fchown", "lchown", "fchownat"});
  filter.allow({"utimensat", "setxattr", "fsetxattr", "getxattr", "listxattr", "statfs"});
  filter.allow({"sendfile", "copy_file_range", "splice", "memfd_create", "eventfd2"});
  filter.allow({"inotify_init1", "inotify_add_watch", "epoll_create1", "epoll_ctl", "epoll_wait"});
  filter.allow({"epoll_pwait", "sched_setaffinity", "exit"});
  filter.allow({"socketpair", "connect", "bind", "listen", "accept", "accept4", "shutdown"});
  filter.allow({"sendto", "recvfrom", "sendmsg", "recvmsg", "getsockname", "getpeername"});
  filter.allow({"getsockopt", "setsockopt", "execve", "execveat", "wait4", "waitid", "setsid"});
  filter.allow({"kill", "tgkill", "pidfd_open", "pidfd_send_signal", "setitimer", "alarm"});
  filter.allow({"arch_prctl", "set_tid_address", "seccomp", "prctl", "getpgrp", "ptrace"});
  filter.allow({"rt_sigsuspend", "rt_sigtimedwait", "process_vm_readv", "setpriority"});
  // A ring can be made but not used: its operations would pass no filter.
  filter.allow({"io_uring_setup"});
  // Other families, such as vsock, know no namespaces.
  for (const int family : {AF_UNIX, AF_INET, AF_INET6}) {
    filter.allow({"socket"}, {equal(0, family)});
  }
  for (const std::uint32_t request : {FIOCLEX, FIONCLEX, FIONREAD, FIONBIO}) {
    filter.allow({"ioctl"}, {masked(1, UINT32_MAX, request)});
  }
  filter.allow({"unshare"}, {equal(0, CLONE_THREAD)});
  if (makes_processes) {
    // Any other namespace takes a capability.
    filter.allow({"clone"}, {masked(0, CLONE_NEWUSER, 0)});
    filter.allow({"vfork"});
  }
  // The child sets RLIMIT_NPROC to zero. Here that call is skipped, and the outer limit stays.
  filter.allow({"prlimit64"}, {unequal(1, RLIMIT_NPROC)});
  filter.allow({"prlimit64"}, {equal(1, RLIMIT_NPROC), equal(2, 0)});
  filter.refuse(0, {"prlimit64"}, {equal(1, RLIMIT_NPROC), unequal(2, 0)});
}

bool is_enclosed(FilterKind kind) {
  return kind == FilterKind::kOuterSandbox || kind == FilterKind::kOuterSandboxNoFork;
}

void add_confined(FilterBuilder& filter, FilterKind kind, const FilterOptions& options) {
  add_probes(filter);
  add_locks(filter);
  add_threads(filter, kind, options);
  if (options.changes_files) {
    add_changing_files(filter);
  }
  if (options.changes_attributes) {
    filter.allow({"chmod", "fchmod", "fchmodat", "utimensat"});
  }
  if (kind == FilterKind::kForkServer) {
    add_fork_server_duties(filter);
  }
  if (is_for_parent(kind)) {
    add_parent_duties(filter);
    return;
  }
  add_child_duties(filter);
  forbid_reaching_processes(filter);
  forbid_reaching_the_network(filter);
  forbid_reaching_files(filter, options);
  forbid_reaching_the_system(filter);
}

// A call without a rule fails as it would on an older kernel, which libraries are written to
// handle.
std::uint32_t default_action(FilterKind kind) {
  // With no tracer this is ENOSYS too. Unlike an errno action it ranks below the child's actions,
  // so a call that the child's filter forbids is still reported.
  return is_for_parent(kind) ? SCMP_ACT_TRACE(0) : SCMP_ACT_ERRNO(ENOSYS);
}

std::uint32_t forbidden_action(FilterKind kind) {
  if (kind == FilterKind::kRefusingChild) {
    return SCMP_ACT_ERRNO(EROFS);
  }
  return kind == FilterKind::kNotifyingChild ? SCMP_ACT_NOTIFY : SCMP_ACT_TRAP;
}

}  // namespace

tl::expected<std::string, int> compile_filter(FilterKind kind, const FilterOptions& options) {
  // libseccomp keeps what it has learnt about the kernel in unguarded globals.
  static std::mutex library;
  static std::map<std::pair<FilterKind, FilterOptions>, std::string> compiled;
  const std::pair key(kind, options);
  const std::lock_guard lock(library);
  if (const auto known = compiled.find(key); known != compiled.end()) {
    return known->second;
  }
  FilterBuilder filter(default_action(kind), forbidden_action(kind));
  add_computing(filter);
  if (is_enclosed(kind)) {
    add_enclosed(filter, kind == FilterKind::kOuterSandbox);
  } else {
    add_confined(filter, kind, options);
  }
  return filter.compile().map([&](std::string code) { return compiled[key] = std::move(code); });
}

long load_filter(const std::string& instructions, unsigned flags) {
  const sock_fprog program{static_cast<unsigned short>(instructions.size() / sizeof(sock_filter)),
                           reinterpret_cast<sock_filter*>(const_cast<char*>(instructions.data()))};
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

}  // namespace snipgate::executor
