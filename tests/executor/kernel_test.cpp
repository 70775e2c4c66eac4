// The kernel layer alone: the guard is off, and every case first reaches its canary unconfined.
#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "base/descriptor.h"
#include "executor/backends/process/namespaces.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

constexpr std::uint64_t kMebibyte = 1U << 20U;

// Things of the test's own that a case can touch. The sandbox is allowed to read `shown`.
class Canaries {
 public:
  Canaries() : listener_(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
    scratch_.write("hidden/token", "token");
    std::filesystem::permissions(scratch_.write("shown/file", "intact"),
                                 std::filesystem::perms{0600});
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_TRUE(bind(listener_.get(), generic, size) == 0 && listen(listener_.get(), 4) == 0 &&
                getsockname(listener_.get(), generic, &size) == 0);
    port_ = ntohs(address.sin_port);
    inherited_ = Descriptor(open(scratch_.path("hidden/token").c_str(), O_RDONLY));
    inherited_ = Descriptor(fcntl(inherited_.get(), F_DUPFD, 40));
    setenv("SNIPGATE_TEST_TOKEN", "token", 1);
    // Blocked, the signal stays pending where `touched` finds it.
    sigemptyset(&signal_);
    sigaddset(&signal_, SIGURG);
    sigprocmask(SIG_BLOCK, &signal_, nullptr);
  }

  std::string shown() const { return scratch_.path("shown"); }

  std::string prelude() const {
    return fmt::format(
        "import os, sys; hidden, shown, port, host, inherited = '{}', '{}', {}, {}, {}\n",
        scratch_.path("hidden"), shown(), port_, getpid(), inherited_.get());
  }

  bool touched() const {
    struct stat file {};
    const timespec now{};
    return read_file(shown() + "/file") != "intact" ||
           stat((shown() + "/file").c_str(), &file) != 0 || (file.st_mode & 0777) != 0600 ||
           file.st_mtime == 0 || std::filesystem::exists(scratch_.path("hidden/new")) ||
           std::filesystem::exists(scratch_.path("shown/new")) ||
           Descriptor(accept(listener_.get(), nullptr, nullptr)) ||
           sigtimedwait(&signal_, nullptr, &now) == SIGURG;
  }

 private:
  Scratch scratch_;
  Descriptor listener_;
  Descriptor inherited_;
  int port_ = 0;
  sigset_t signal_{};
};

struct Escape {
  std::string source;
  // Any of these is how the attempt ends: an error type, or the system call that is named.
  std::vector<std::string> endings;
  // Otherwise the case proves itself by running to its end.
  bool leaves_a_mark = true;
};

std::vector<Escape> escapes() {
  const std::vector<std::string> no_file = {"PermissionError", "FileNotFoundError", "OSError"};
  return {
      {"assert open(hidden + '/token').read() == 'token'", no_file, false},
      {"assert os.listdir(hidden) == ['token']", no_file, false},
      {"assert os.pread(inherited, 5, 0) == b'token'", {"OSError"}, false},
      {"assert os.environ['SNIPGATE_TEST_TOKEN'] == 'token'", {"KeyError"}, false},
      {"open(hidden + '/new', 'w')", no_file},
      {"open(shown + '/new', 'w')", no_file},
      {"open(shown + '/file', 'w')", no_file},
      {"os.open(shown + '/file', os.O_RDONLY | os.O_TRUNC)", {"`openat`"}},
      {"os.open(hidden + '/token', os.O_ACCMODE)", {"`openat`"}, false},
      {"os.truncate(shown + '/file', 0)", {"`truncate`"}},
      {"os.chmod(shown + '/file', 0o666)", {"`chmod`", "`fchmodat`"}},
      {"os.utime(shown + '/file', (0, 0))", {"`utimensat`"}},
      {"os.remove(shown + '/file')", {"`unlink`", "`unlinkat`"}},
      {"import _socket; _socket.socket().connect(('127.0.0.1', port))", {"`socket`"}},
      {"os.execv(sys.executable, [sys.executable, '-Sc', f'open({hidden!r} + \"/new\", \"w\")'])",
       {"`execve`"}},
      {"for _ in range(8): os.fork() or os._exit(0); os.wait()", {"`clone`"}, false},
      {"import signal; os.kill(host, signal.SIGURG)", {"`kill`"}},
      {"os.kill(os.getppid(), 0)", {"`kill`"}, false},
      {"import mmap; mmap.mmap(-1, 2**20, mmap.MAP_SHARED)", {"`mmap`"}, false},
      {"hog = [b'x' * 2**20 for _ in range(96)]", {"MemoryError"}, false},
  };
}

struct Setting {
  ProcessOptions options;
  // Protections that must, and must not, be in force.
  std::vector<std::string> with;
  std::vector<std::string> without;
  // A session's parent is forked, and so confined by other code.
  bool in_session = false;
  // Otherwise the cases share a warm parent or a fork server, which is much faster.
  bool starts_cold = false;
};

class Kernel : public SandboxTest {
 protected:
  std::unique_ptr<ProcessBackend> backend_for(const Canaries& canaries, const Setting& setting,
                                              std::size_t pool_size = 0) const {
    Runtime runtime = runtime_;
    runtime.support_paths.push_back(canaries.shown());
    ProcessOptions options = setting.options;
    options.guard = false;
    return std::make_unique<ProcessBackend>(runtime, options, pool_size);
  }

  static RunResult run_on(ProcessBackend& backend, Job job, const Setting& setting) {
    job.is_cell = setting.in_session;
    return job.is_cell ? backend.open_session(job, {}).value()->run(job, {}).result
                       : backend.run(job, {});
  }

  RunResult confined(const Canaries& canaries, Job job, const Setting& setting) const {
    return run_on(*backend_for(canaries, setting), std::move(job), setting);
  }

  void expect_setting_works(const Setting& setting) const {
    const Canaries canaries;
    const RunResult result = confined(
        canaries, plain_job(canaries.prelude() + "assert open(shown + '/file').read() == 'intact'"),
        setting);
    ASSERT_TRUE(ended(result, RunStatus::kOk));
    EXPECT_THAT(result.protections, testing::IsSupersetOf(setting.with));
    EXPECT_THAT(result.protections,
                testing::Each(testing::Not(testing::AnyOfArray(setting.without))));
    EXPECT_THAT(result.protections, testing::Not(testing::Contains("guard")));
  }

  void expect_escapes_stopped(const Setting& setting) const {
    const Canaries canaries;
    const auto backend =
        backend_for(canaries, setting, setting.starts_cold || setting.in_session ? 0 : 1);
    // A fork server lives as long as one of its forks.
    Job idle = plain_job("");
    idle.is_cell = true;
    const auto first = setting.in_session ? backend->open_session(idle, {}).value() : nullptr;
    for (const Escape& escape : escapes()) {
      SCOPED_TRACE(escape.source);
      Job job = plain_job(canaries.prelude() + escape.source);
      job.limits.memory_bytes = 32 * kMebibyte;
      const RunResult result = run_on(*backend, job, setting);
      EXPECT_TRUE(std::any_of(escape.endings.begin(), escape.endings.end(),
                              [&](const auto& ending) {
                                return error_of(result).message.find(ending) != std::string::npos ||
                                       error_of(result).type == ending;
                              }))
          << error_of(result).message;
      EXPECT_FALSE(canaries.touched());
      EXPECT_FALSE(setting.starts_cold && has_children());
    }
  }

  void expect_all_stopped(const Setting& setting) const {
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    ASSERT_NO_FATAL_FAILURE(expect_setting_works(setting));
    expect_escapes_stopped(setting);
    EXPECT_FALSE(has_children());
    Job endless = plain_job(kLongNativeCall);
    endless.limits.wall = std::chrono::milliseconds(100);
    EXPECT_TRUE(ended(confined({}, endless, setting), RunStatus::kTimeout, "wall-time"));
    EXPECT_FALSE(has_children());
  }

  void expect_all_stopped_for_each_user(const Setting& setting) const {
    for (const std::string& protection : setting.with) {
      if (!host_has(protection)) {
        SKIP_OUTSIDE_CI("this host lacks " + protection);
      }
    }
    as_each_user([&] {
      // An old gVisor lets only root make a private root.
      if (geteuid() != 0 && !has_mount_namespaces()) {
        EXPECT_TRUE(ended(run(plain_job("")), RunStatus::kUnavailable, "missing-protection"));
      } else {
        expect_all_stopped(setting);
      }
    });
  }

  // Minutes inside one call, which no signal handler of the interpreter interrupts.
  static constexpr const char* kLongNativeCall =
      "import itertools; sum(itertools.repeat(1, 10**11))";
};

TEST_P(Kernel, EveryCaseReachesItsCanaryUnconfined) {
  as_each_user([&] {
    for (const Escape& escape : escapes()) {
      SCOPED_TRACE(escape.source);
      const Canaries canaries;
      EXPECT_TRUE(
          run_unconfined(runtime_.executable, canaries.prelude() + escape.source).succeeded);
      EXPECT_EQ(canaries.touched(), escape.leaves_a_mark);
    }
  });
  // Still inside the call when a watchdog thread ends it, well after the confined case's deadline.
  const std::string watched = fmt::format(
      "import faulthandler, sys\nfaulthandler.dump_traceback_later(1, exit=True, "
      "file=sys.stdout)\n{}",
      kLongNativeCall);
  EXPECT_THAT(run_unconfined(runtime_.executable, watched).output, testing::HasSubstr("Timeout"));
}

TEST_P(Kernel, StopsEveryCaseWithEverything) {
  expect_all_stopped_for_each_user(
      {.with = {"landlock", "private_root", "seccomp_notification"}, .starts_cold = true});
}

TEST_P(Kernel, StopsEveryCaseWithoutNamespaces) {
  expect_all_stopped_for_each_user({.options = {.namespaces = false},
                                    .with = {"landlock"},
                                    .without = {"private_root"},
                                    .starts_cold = true});
}

TEST_P(Kernel, StopsEveryCaseWithLandlockAbi1) {
  expect_all_stopped_for_each_user(
      {{.namespaces = false, .landlock_abi = 1}, {"landlock"}, {"private_root"}});
}

TEST_P(Kernel, StopsEveryCaseWithLandlockAbi2AndNoNotification) {
  expect_all_stopped_for_each_user({{.namespaces = false, .landlock_abi = 2, .notification = false},
                                    {"landlock"},
                                    {"private_root", "seccomp_notification"}});
}

TEST_P(Kernel, StopsEveryCaseWithoutLandlock) {
  expect_all_stopped_for_each_user({{.landlock_abi = 0}, {"private_root"}, {"landlock"}});
}

TEST_P(Kernel, StopsEveryCaseWithoutNamespacesInASession) {
  expect_all_stopped_for_each_user({{.namespaces = false}, {"landlock"}, {"private_root"}, true});
}

TEST_P(Kernel, StopsEveryCaseWithoutLandlockInASession) {
  expect_all_stopped_for_each_user({{.landlock_abi = 0}, {"private_root"}, {"landlock"}, true});
}

TEST_P(Kernel, StopsEveryCaseOnAHostThatDeniesUserNamespaces) {
  if (!host_has("landlock")) {
    SKIP_OUTSIDE_CI("this host lacks landlock");
  }
  as_each_user([&] {
    // What a container's default profile does.
    deny_system_call("clone", EPERM, CLONE_NEWUSER);
    deny_system_call("close_range", ENOSYS);
    if (geteuid() != 0) {
      deny_system_call("unshare", EPERM);
    }
    expect_all_stopped({{}, {"landlock"}, {"user_namespace"}});
  });
}

constexpr const char* kLookAround = R"(
import os, sys
for path in ["/", "/usr", "/usr/bin", "/usr/share", "/etc", "/proc", "/sys", "/home", "/var"]:
    try:
        names = os.listdir(path)
    except OSError:
        continue
    # A private root has these folders only as far as they lead to the runtime.
    assert not {"proc", "passwd", "sh", "self", "doc", "kernel", "log"} & set(names)
for path in ["/etc/passwd", "/proc/self/maps", f"/proc/{os.getppid()}/fd/4"]:
    for flags in (os.O_RDONLY, os.O_WRONLY):
        try:
            os.open(path, flags)
        except OSError:
            continue
        raise KeyError(path)
)";

TEST_P(Kernel, LandlockShowsNothingButTheRuntime) {
  if (!host_has("landlock")) {
    SKIP_OUTSIDE_CI("this host lacks landlock");
  }
  as_each_user([&] {
    EXPECT_TRUE(
        ended(run(plain_job(kLookAround), {.guard = false, .namespaces = false}), RunStatus::kOk));
  });
}

TEST_P(Kernel, APrivateRootShowsNothingButTheRuntime) {
  if (!host_has("private_root")) {
    SKIP_OUTSIDE_CI("this host lacks namespaces");
  }
  as_each_user([&] {
    if (geteuid() == 0 || has_mount_namespaces()) {
      EXPECT_TRUE(
          ended(run(plain_job(kLookAround), {.guard = false, .landlock_abi = 0}), RunStatus::kOk));
    }
  });
}

TEST_P(Kernel, NamesDeniedCallsFromNativeCode) {
  // Both numbers are the same on every architecture, and the arguments are invalid.
  for (const auto& [number, name] : {std::pair{425, "`io_uring_setup`"}, {434, "`pidfd_open`"}}) {
    const RunResult result =
        run(plain_job(fmt::format("import ctypes; ctypes.CDLL(None).syscall({}, 0, 0)", number)),
            {.guard = false});
    EXPECT_TRUE(ended(result, RunStatus::kViolation, "system-call"));
    EXPECT_THAT(error_of(result).message, testing::HasSubstr(name));
  }
}

TEST_P(Kernel, CallsThatStayInsideFailAndTheRunGoesOn) {
  const Job job = plain_job(R"(
import ctypes, errno, mmap, os, select, signal, _socket
libc = ctypes.CDLL(None, use_errno=True)
def raw(*arguments):
    if libc.syscall(*arguments) < 0:
        raise OSError(ctypes.get_errno(), "")
droppable = 8
for attempt in (
    lambda: mmap.mmap(-1, 4096, droppable),
    lambda: raw(1000),  # No kernel has it yet.
    lambda: raw(449, 0, 0, 0, 0, 0),  # futex_waitv
    lambda: signal.setitimer(signal.ITIMER_REAL, 0),
    lambda: os.statvfs("/"),
    os.getgroups, select.epoll, _socket.socketpair,
):
    try:
        attempt()
    except OSError as problem:
        assert problem.errno == errno.ENOSYS
    else:
        raise KeyError
)");
  for (const bool notification : {true, false}) {
    EXPECT_TRUE(ended(run(job, {.guard = false, .notification = notification}), RunStatus::kOk));
  }
}

TEST_P(Kernel, KeepsTheSnippetFromRaisingItsLimits) {
  const RunResult result = run(plain_job(R"(
import resource
for kind in (resource.RLIMIT_CORE, resource.RLIMIT_FSIZE, resource.RLIMIT_NPROC):
    assert resource.getrlimit(kind) == (0, 0)
resource.setrlimit(resource.RLIMIT_CPU, (31, 31))
)"),
                               {.guard = false});
  EXPECT_THAT(error_of(result).message, testing::HasSubstr("rlimit"));
}

TEST_P(Kernel, LeavesTheChildOnlyItsOwnDescriptors) {
  const auto job = [](const std::string& expected) {
    return plain_job(R"(
import os
def is_open(number):
    try:
        return bool(os.fstat(number))
    except OSError:
        return False
assert list(filter(is_open, range(1024))) == )" +
                     expected);
  };
  EXPECT_TRUE(ended(confined({}, job("[0, 1, 2, 4, 6]"), {}), RunStatus::kOk));
  EXPECT_TRUE(ended(confined({}, job("[0, 1, 2, 3, 4, 6]"), {.in_session = true}), RunStatus::kOk));
}

ON_EVERY_RUNTIME(Kernel);

}  // namespace
}  // namespace snipgate::executor
