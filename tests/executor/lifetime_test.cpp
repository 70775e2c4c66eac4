// Nothing outlives a run, whatever happens to it or to the host.
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <thread>

#include "executor/frames.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using Lifetime = SandboxTest;

// Long enough that a test which waited for its end would fail.
constexpr const char* kSleeper = "import time; time.sleep(600)";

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

// Under the fork server, once the go-between that made its namespaces has exited. Otherwise 0.
pid_t session_parent_of(pid_t host) {
  const pid_t parent = child_of(child_of(host));
  return getsid(parent) == parent ? parent : 0;
}

// It says that it has finished, and goes on.
constexpr const char* kPretender =
    "import os\nos.write(4, bytes([34, 0, 0, 0, 0]))\nwhile True: pass";
static_assert(static_cast<int>(FrameKind::kDone) == 34);

bool is_stopped(pid_t process) {
  return read_file(fmt::format("/proc/{}/status", process)).find("State:\tT") != std::string::npos;
}

TEST_P(Lifetime, SessionIsStoppedBetweenCellsAndLeavesNothing) {
  in_own_process([&] {
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    const Scratch temporary;
    setenv("TMPDIR", temporary.path().c_str(), 1);
    const std::ptrdiff_t descriptors = open_descriptors();
    for (const ProcessOptions& options : with_and_without_namespaces()) {
      ProcessBackend backend(runtime_, options);
      auto session = backend.open_session(cell_job(""), {}).value();
      EXPECT_TRUE(ended(session->run(cell_job("open('a', 'w')"), {}).result, RunStatus::kOk));
      EXPECT_TRUE(ended(session->run(cell_job(kPretender), {}).result, RunStatus::kOk));
      ASSERT_TRUE(eventually([] { return session_parent_of(getpid()) != 0; }));
      EXPECT_TRUE(is_stopped(child_of(session_parent_of(getpid()))));
      session.reset();
      EXPECT_FALSE(has_children());
    }
    EXPECT_EQ(open_descriptors(), descriptors);
    EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
  });
}

TEST_P(Lifetime, StoppedSessionDiesWithAHostThatIsKilled) {
  in_own_process([&] {
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    const Scratch temporary;
    setenv("TMPDIR", temporary.path().c_str(), 1);
    for (const ProcessOptions& options : with_and_without_namespaces()) {
      const pid_t host = fork();
      ASSERT_GE(host, 0);
      if (host == 0) {
        ProcessBackend backend(runtime_, options);
        const auto session = backend.open_session(cell_job(""), {}).value();
        session->run(cell_job("import os\nos.mkdir('d')\nopen('d/left', 'w')"), {});
        pause();
      }
      EXPECT_TRUE(eventually([&] { return is_stopped(child_of(session_parent_of(host))); }));
      kill(host, SIGKILL);
      EXPECT_TRUE(eventually([] { return waitpid(-1, nullptr, WNOHANG) < 0; }));
      for (const auto& folder : std::filesystem::directory_iterator(temporary.path())) {
        EXPECT_TRUE(std::filesystem::is_empty(folder));
      }
    }
  });
}

TEST_P(Lifetime, SessionKilledBetweenCellsHasNotBegunTheNext) {
  in_own_process([&] {
    for (const bool kills_parent : {false, true}) {
      ProcessBackend backend(runtime_);
      const auto session = backend.open_session(cell_job(""), {}).value();
      session->run(cell_job("pass"), {});
      pid_t parent = 0;
      ASSERT_TRUE(eventually([&] { return (parent = session_parent_of(getpid())) != 0; }));
      const pid_t child = child_of(parent);
      ASSERT_GT(child, 0);
      kill(kills_parent ? parent : child, SIGKILL);
      EXPECT_TRUE(eventually([&] { return kill(child, 0) != 0; }));
      const CellOutcome outcome = session->run(cell_job("pass"), {});
      EXPECT_TRUE(outcome.result.state_lost && !outcome.began);
    }
  });
}

TEST_P(Lifetime, SessionOutlivesAFullWorkspaceOnlyWhereTheKernelCapsIt) {
  for (const ProcessOptions& options : with_and_without_namespaces()) {
    ProcessBackend backend(runtime_, options);
    const auto session = backend.open_session(cell_job(""), {}).value();
    const RunResult full =
        session->run(cell_job("for name in 'ab': open(name, 'wb').write(bytes(600_000))"), {})
            .result;
    EXPECT_TRUE(ended(full, RunStatus::kOutputRejected, "workspace-bytes"));
    const bool polled = std::ranges::count(full.protections, "workspace_polled") > 0;
    EXPECT_EQ(full.state_lost, polled);
    if (!polled) {
      const Job tidying = cell_job("import os\nos.remove(name)");
      EXPECT_TRUE(ended(session->run(tidying, {}).result, RunStatus::kOk));
    }
  }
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
