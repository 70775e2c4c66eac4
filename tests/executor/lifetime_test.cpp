// Nothing outlives a run, whatever happens to it or to the host.
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <thread>

#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using Lifetime = SandboxTest;

// Long enough that a test which waited for its end would fail.
constexpr const char* kSleeper = "import time; time.sleep(600)";

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    if (condition()) {
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

// 0 if there is none.
pid_t child_of(pid_t parent) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::string name = entry.path().filename();
    if (parent != 0 && std::isdigit(name[0]) != 0 &&
        read_file(entry.path() / "status").find(fmt::format("\nPPid:\t{}\n", parent)) !=
            std::string::npos) {
      return std::stoi(name);
    }
  }
  return 0;
}

// Waits until the sandbox of `host` has a child that is confined and has its snippet.
bool await_snippet(pid_t host) {
  return eventually([&] {
    const pid_t child = child_of(child_of(host));
    const std::string waiting_in = read_file(fmt::format("/proc/{}/wchan", child));
    const std::string status = read_file(fmt::format("/proc/{}/status", child));
    return child != 0 && status.find("State:\tS") != std::string::npos &&
           waiting_in.find("pipe") == std::string::npos;
  });
}

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

std::vector<ProcessOptions> with_and_without_namespaces() {
  std::vector<ProcessOptions> settings = {{}};
  if (host_has("landlock")) {
    settings.push_back({.namespaces = false});
  }
  return settings;
}

TEST_P(Lifetime, CancellingEndsEveryProcess) {
  in_own_process([&] {
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    for (const ProcessOptions& options : with_and_without_namespaces()) {
      ProcessBackend backend(runtime_, options);
      std::stop_source stop;
      RunResult result;
      std::jthread running([&] { result = backend.run(plain_job(kSleeper), stop.get_token()); });
      EXPECT_TRUE(await_snippet(getpid()));
      stop.request_stop();
      running.join();
      EXPECT_TRUE(ended(result, RunStatus::kCancelled, "cancelled"));
      EXPECT_TRUE(ended(backend.run(plain_job(kSleeper), stop.get_token()), RunStatus::kCancelled,
                        "cancelled"));
      EXPECT_FALSE(has_children());
    }
  });
}

TEST_P(Lifetime, SandboxHasNoPrivilegesAndDiesWithAHostThatIsKilled) {
  in_own_process([&] {
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    for (const ProcessOptions& options : with_and_without_namespaces()) {
      const pid_t host = fork();
      ASSERT_GE(host, 0);
      if (host == 0) {
        run(plain_job(kSleeper), options);
        _exit(0);
      }
      EXPECT_TRUE(await_snippet(host));
      for (const pid_t stage : {child_of(host), child_of(child_of(host))}) {
        const std::string status = read_file(fmt::format("/proc/{}/status", stage));
        for (const char* line : {"CapPrm:\t0000000000000000", "CapEff:\t0000000000000000",
                                 "NoNewPrivs:\t1", "Seccomp:\t2", "Threads:\t1\n"}) {
          EXPECT_THAT(status, testing::HasSubstr(line));
        }
      }
      kill(host, SIGKILL);
      EXPECT_TRUE(eventually([] { return waitpid(-1, nullptr, WNOHANG) < 0; }));
    }
  });
}

TEST_P(Lifetime, ParentKilledFromOutsideIsUnavailable) {
  RunResult result;
  std::jthread running([&] { result = run(plain_job(kSleeper)); });
  ASSERT_TRUE(await_snippet(getpid()));
  const pid_t parent = child_of(getpid());
  ASSERT_GT(parent, 0);
  kill(parent, SIGKILL);
  running.join();
  EXPECT_EQ(result.status, RunStatus::kUnavailable);
}

TEST_P(Lifetime, ThreadsShareABackendAndEachGetsItsOwnAnswer) {
  const std::vector<std::pair<std::string, std::string>> jobs = {{"pass", ""},
                                                                 {"1 / 0", "ZeroDivisionError"},
                                                                 {"{}[0]", "KeyError"},
                                                                 {"open('x')", "guard-open"}};
  ProcessBackend backend(runtime_);
  const std::ptrdiff_t before = open_descriptors();
  {
    std::vector<std::jthread> threads;
    threads.reserve(jobs.size());
    for (const auto& job : jobs) {
      threads.emplace_back([&] {
        for (int round = 0; round < 4; ++round) {
          EXPECT_EQ(error_of(backend.run(plain_job(job.first), {})).type, job.second);
        }
      });
    }
  }
  EXPECT_EQ(open_descriptors(), before);
  EXPECT_FALSE(has_children());
}

TEST_P(Lifetime, HostMayIgnoreChildrenAndHaveNoStandardInput) {
  in_own_process([&] {
    std::signal(SIGCHLD, SIG_IGN);
    close(STDIN_FILENO);
    close(STDERR_FILENO);
    EXPECT_TRUE(find_runtime(GetParam()));
    for (const ProcessOptions& options : with_and_without_namespaces()) {
      EXPECT_TRUE(ended(run(plain_job("1 / 0"), options), RunStatus::kError, "ZeroDivisionError"));
    }
  });
}

ON_EVERY_RUNTIME(Lifetime);

}  // namespace
}  // namespace snipgate::executor
