#include "executor/backends/process/launcher.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <future>
#include <system_error>

#include "base/thread.h"
#include "executor/backends/process/landlock.h"
#include "executor/backends/process/privileges.h"
#include "executor/backends/process/seccomp_filter.h"

#ifdef SNIPGATE_THREAD_SANITIZER
#include <sanitizer/linux_syscall_hooks.h>
#endif

namespace snipgate::executor {
namespace {

constexpr std::chrono::seconds kLaunchTime{60};
// The first descriptor after the standard streams.
constexpr int kFirstFree = 3;

struct Cloned {
  ProcessGroup process;
  // What the child wrote to its report descriptor before that closed.
  std::optional<LaunchError> report;
};

// The raw system call, unlike fork(), runs no handlers of the host program and takes namespaces.
long clone_process(NamespaceMode namespaces) {
#ifdef SNIPGATE_THREAD_SANITIZER
  // Otherwise the copy may wait for a lock of the sanitizer's that another thread held.
  __sanitizer_syscall_pre_fork();
#endif
  const long pid = syscall(SYS_clone, clone_flags(namespaces) | SIGCHLD, 0, 0, 0, 0);
#ifdef SNIPGATE_THREAD_SANITIZER
  __sanitizer_syscall_post_fork(pid);
#endif
  return pid;
}

// Runs `body` in a new process. It returns only to say how far it got; an exec reports nothing.
tl::expected<Cloned, LaunchError> clone_and_run(NamespaceMode namespaces,
                                                const std::function<LaunchStep()>& body) {
  std::optional<Pipe> pipe = open_pipe();
  // In a host that has closed its standard streams, the pipe may have one of their numbers.
  Descriptor report(pipe ? fcntl(pipe->writer.get(), F_DUPFD_CLOEXEC, kFirstFree) : -1);
  if (!report) {
    return tl::unexpected(LaunchError{LaunchStep::kProcess, errno});
  }
  pipe->writer.close();

  // No signal handler of the host may run in the copy.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const long pid = clone_process(namespaces);
  if (pid == 0) {
    LaunchError failure;
    failure.step = body();
    failure.error = errno;
    const bool told = write(report.get(), &failure, sizeof failure) > 0;
    syscall(SYS_exit_group, told ? 0 : 1);
  }
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (pid < 0) {
    const bool plain = namespaces == NamespaceMode::kNone;
    return tl::unexpected(
        LaunchError{plain ? LaunchStep::kProcess : LaunchStep::kNamespaces, error});
  }

  Cloned cloned{ProcessGroup(static_cast<pid_t>(pid))};
  report.close();
  std::array<pollfd, 1> events = {{{pipe->reader.get(), POLLIN, 0}}};
  if (!await(events, deadline_in(kLaunchTime))) {
    return tl::unexpected(LaunchError{LaunchStep::kProcess, ETIMEDOUT});
  }
  if (LaunchError failure;
      TEMP_FAILURE_RETRY(read(pipe->reader.get(), &failure, sizeof failure)) == sizeof failure) {
    cloned.report = failure;
  }
  return cloned;
}

bool close_the_rest_on_exec() {
  constexpr unsigned kCloseOnExec = 1U << 2U;
  if (syscall(SYS_close_range, kFirstFree, ~0U, kCloseOnExec) == 0) {
    return true;
  }
  // Some container profiles do not know close_range.
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) {
    return false;
  }
  for (rlim_t number = kFirstFree; number < limit.rlim_max; ++number) {
    fcntl(static_cast<int>(number), F_SETFD, FD_CLOEXEC);
  }
  return true;
}

bool take_streams(std::array<int, 3> streams) {
  // Out of the way first: one may have the number that another is to get.
  for (int& stream : streams) {
    stream = fcntl(stream, F_DUPFD_CLOEXEC, kFirstFree);
  }
  for (int number = 0; number < kFirstFree; ++number) {
    if (dup2(streams[number], number) < 0) {
      return false;
    }
  }
  return close_the_rest_on_exec();
}

// Ignored signals and the mask would otherwise survive exec.
bool reset_signals() {
  struct sigaction standard {};
  standard.sa_handler = SIG_DFL;
  for (int number = 1; number < NSIG; ++number) {
    sigaction(number, &standard, nullptr);
  }
  sigset_t none;
  sigemptyset(&none);
  return sigprocmask(SIG_SETMASK, &none, nullptr) == 0;
}

// Between clone and exec: async-signal-safe calls only. Returns the step that failed. The process
// has one thread, as every new one does, so Landlock and seccomp bind all of it.
LaunchStep confine_and_exec(const LaunchPlan& plan, char* const* arguments,
                            char* const* environment) {
  // Its own session, so no terminal, and Ctrl-C reaches only the host.
  if (setsid() < 0) {
    return LaunchStep::kProcess;
  }
  if (plan.namespaces != NamespaceMode::kNone && !plan.root->enter(plan.namespaces)) {
    return LaunchStep::kNamespaces;
  }
  if (!plan.workspace->enter(plan.ruleset)) {
    return LaunchStep::kWorkspace;
  }
  if (plan.outer_sandbox != nullptr && !plan.outer_sandbox->enter()) {
    return LaunchStep::kNamespaces;
  }
  if (!forbid_new_privileges()) {
    return LaunchStep::kNoNewPrivileges;
  }
  if (!drop_capabilities()) {
    return LaunchStep::kCapabilities;
  }
  if (plan.ruleset >= 0 && !enforce_ruleset(plan.ruleset)) {
    return LaunchStep::kLandlock;
  }
  // If the host has died already, the harness finds its stream closed and exits.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) != 0 || !take_streams(plan.streams) ||
      !reset_signals()) {
    return LaunchStep::kProcess;
  }
  if (plan.outer_sandbox != nullptr && fcntl(plan.outer_sandbox->descriptor(), F_SETFD, 0) != 0) {
    return LaunchStep::kProcess;
  }
  if (!lower_shared_limits(plan.outer_sandbox != nullptr ? OuterSandbox::kLongestFile
                                                         : plan.workspace->longest_file())) {
    return LaunchStep::kLimits;
  }
  if (load_filter(plan.filter, 0) != 0) {
    return LaunchStep::kSeccomp;
  }
  execve(arguments[0], arguments, environment);
  return LaunchStep::kExec;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) {
    pointers.push_back(const_cast<char*>(text.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

tl::expected<ProcessGroup, LaunchError> launch(const LaunchPlan& plan) {
  const std::vector<char*> arguments = pointers_to(plan.arguments);
  const std::vector<char*> environment = pointers_to(plan.environment);
  if (plan.namespaces != NamespaceMode::kNone && !plan.root->plan(plan.namespaces)) {
    return tl::unexpected(LaunchError{LaunchStep::kNamespaces, errno});
  }
  if (!plan.workspace->plan(plan.namespaces) ||
      (plan.outer_sandbox != nullptr && !plan.outer_sandbox->plan(plan.namespaces))) {
    return tl::unexpected(LaunchError{LaunchStep::kWorkspace, errno});
  }
  auto cloned = clone_and_run(plan.namespaces, [&] {
    return confine_and_exec(plan, arguments.data(), environment.data());
  });
  if (!cloned || cloned->report) {
    return tl::unexpected(cloned ? *cloned->report : cloned.error());
  }
  if (!plan.workspace->adopt() || (plan.outer_sandbox != nullptr && !plan.outer_sandbox->adopt())) {
    return tl::unexpected(LaunchError{LaunchStep::kWorkspace, errno});
  }
  return std::move(cloned->process);
}

tl::expected<void, int> LauncherThread::run(const std::function<void()>& work) {
  std::packaged_task<void()> task(work);
  std::future<void> done = task.get_future();
  try {
    thread_ = thread_without_signals([task = std::move(task)](const std::stop_token& stop) mutable {
      task();
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait(lock, stop, [] { return false; });
    });
  } catch (const std::system_error& thrown) {
    return tl::unexpected(thrown.code().value());
  }
  done.get();
  return {};
}

tl::expected<void, int> try_in_child(NamespaceMode namespaces, const std::function<bool()>& probe) {
  // Reaching the step of exec stands for success; a child that was killed reports nothing.
  const auto cloned =
      clone_and_run(namespaces, [&] { return probe() ? LaunchStep::kExec : LaunchStep::kProcess; });
  if (!cloned) {
    return tl::unexpected(cloned.error().error);
  }
  if (!cloned->report || cloned->report->step != LaunchStep::kExec) {
    return tl::unexpected(cloned->report ? cloned->report->error : EPERM);
  }
  return {};
}

}  // namespace snipgate::executor
