// Sessions whose parents are forks of one server: they share the imports and nothing else.
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <set>
#include <thread>

#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using testing::Contains;
using testing::SizeIs;

Job printing_cell(std::string source, std::string tenant = "") {
  Job job = cell_job(std::move(source));
  job.limits.output.text_characters = 1000;
  job.tenant = std::move(tenant);
  return job;
}

std::unique_ptr<BackendSession> open_on(Backend& backend, const Job& like = printing_cell("")) {
  return backend.open_session(like, {}).value();
}

std::string printed_by(BackendSession& session, const std::string& source) {
  const RunResult result = session.run(printing_cell(source), {}).result;
  EXPECT_TRUE(ended(result, RunStatus::kOk)) << source;
  return result.standard_output.text;
}

// The oldest first. A fork with namespaces has a go-between, which may take a moment to exit.
std::vector<pid_t> forks_of(pid_t server, std::size_t count) {
  std::vector<pid_t> forks;
  EXPECT_TRUE(eventually([&] {
    forks = children_of(server);
    return forks.size() == count &&
           std::ranges::all_of(forks, [](pid_t fork) { return getsid(fork) == fork; });
  }));
  return forks;
}

std::string status_of(pid_t process, const std::string& field) {
  const std::string status = read_file(fmt::format("/proc/{}/status", process));
  const std::string rest = status.substr(status.find(field + ":\t")).substr(field.size() + 2);
  return rest.substr(0, rest.find('\n'));
}

bool has_exited(pid_t process) {
  const std::string stat = read_file(fmt::format("/proc/{}/stat", process));
  return stat.empty() || stat.find(") Z ") != std::string::npos;
}

// Forks of one interpreter agree on it, and others do not.
constexpr const char* kPrintHash = "print(hash('text'))";

// The ThreadSanitizer step runs the suites whose names end in "Pooled".
class ForkServerPooled : public LandlockAndNamespacesTest {
 protected:
  static void in_every_setting(const std::function<void(const ProcessOptions&)>& body) {
    as_each_user([&] {
      body({});
      body({.namespaces = false});
      body({.namespaces = false, .landlock_abi = 1});
      body({.landlock_abi = 0});
    });
  }
};

TEST_P(ForkServerPooled, SessionsShareOneImportAndTenantsDoNot) {
  const Scratch packages;
  packages.write("stamped.py", "import os; stamp = os.urandom(16).hex()");
  runtime_.module_path.push_back(packages.path());
  ProcessBackend backend(runtime_, {}, 2);
  std::array<std::string, 8> stamps;
  std::array<std::unique_ptr<BackendSession>, stamps.size()> sessions;
  {
    std::vector<std::jthread> threads;
    threads.reserve(stamps.size());
    for (std::size_t at = 0; at < stamps.size(); ++at) {
      threads.emplace_back([&, at] {
        Job like = printing_cell("", at % 2 == 0 ? "even" : "odd");
        like.preload = {"stamped"};
        sessions.at(at) = open_on(backend, like);
        stamps.at(at) = printed_by(*sessions.at(at), "import stamped; print(stamped.stamp)");
      });
    }
  }
  EXPECT_NE(stamps[0], stamps[1]);
  for (std::size_t at = 2; at < stamps.size(); ++at) {
    EXPECT_EQ(stamps.at(at), stamps.at(at % 2));
  }
}

TEST_P(ForkServerPooled, SessionReachesNoFileOfItsSiblings) {
  in_every_setting([&](const ProcessOptions& options) {
    ProcessBackend backend(runtime_, options);
    const std::array sessions = {open_on(backend), open_on(backend), open_on(backend)};
    std::string paths;
    for (std::size_t at = 0; at < sessions.size(); ++at) {
      EXPECT_EQ(printed_by(*sessions.at(at), kPrintHash), printed_by(*sessions[0], kPrintHash));
      paths += printed_by(*sessions.at(at), fmt::format(R"(
import os
open("{0}", "x").close()
print(repr(os.path.abspath("{0}")), end=",")
)",
                                                        at));
    }
    for (std::size_t at = 0; at < sessions.size(); ++at) {
      EXPECT_EQ(printed_by(*sessions.at(at), fmt::format(R"(
def works(attempt, *arguments):
    try:
        attempt(*arguments)
    except OSError:
        return False
    return True
print(os.listdir(), [path[-1] for path in [{}] if works(open, path) or works(os.remove, path)])
print(works(open, "../new", "w"), works(os.rename, "{}", "../moved"))
)",
                                                         paths, at)),
                fmt::format("['{0}'] ['{0}']\nFalse False\n", at));
    }
  });
}

TEST_P(ForkServerPooled, EachSessionHasTheWholeWorkspaceOrCannotWriteAtAll) {
  in_every_setting([&](const ProcessOptions& options) {
    ProcessBackend backend(runtime_, options);
    Job reading = printing_cell("print(open('given').read())\nopen('new', 'w')");
    reading.guard.writes_files = false;
    std::vector<std::unique_ptr<BackendSession>> sessions;
    for (const char* content : {"first", "second"}) {
      printed_by(*sessions.emplace_back(open_on(backend)), "open('a', 'wb').write(bytes(900_000))");
      const std::array files = {SuppliedFile{"given", content}};
      reading.files = files;
      const RunResult read =
          sessions.emplace_back(open_on(backend, reading))->run(reading, {}).result;
      EXPECT_EQ(read.standard_output.text, fmt::format("{}\n", content));
      EXPECT_THAT(error_of(read).type, testing::AnyOf("PermissionError", "OSError"));
    }
  });
}

TEST_P(ForkServerPooled, ForkHasTheProtectionsOfALaunchedParent) {
  in_every_setting([&](const ProcessOptions& options) {
    ProcessBackend backend(runtime_, options);
    Job once = cell_job("pass");
    once.is_cell = false;
    const std::vector<std::string> expected = backend.run(once, {}).protections;
    const auto session = open_on(backend);
    EXPECT_EQ(session->run(cell_job("pass"), {}).result.protections, expected);
    const pid_t server = children_of(getpid()).at(0);
    const pid_t parent = forks_of(server, 1).at(0);
    const std::string none(16, '0');
    for (const pid_t process : {server, parent, children_of(parent).at(0)}) {
      EXPECT_EQ(status_of(process, "CapPrm"), none);
      EXPECT_EQ(status_of(process, "CapEff"), none);
      EXPECT_EQ(status_of(process, "CapBnd"), status_of(server, "CapBnd"));
      EXPECT_EQ(status_of(process, "NoNewPrivs"), "1");
    }
    EXPECT_EQ(std::stoi(status_of(parent, "Seccomp_filters")),
              std::stoi(status_of(server, "Seccomp_filters")) + 1);
  });
}

TEST_P(ForkServerPooled, EachForkHasNamespacesOfItsOwn) {
  ProcessBackend backend(runtime_);
  const std::array sessions = {open_on(backend), open_on(backend)};
  const pid_t server = children_of(getpid()).at(0);
  const std::vector<pid_t> forks = forks_of(server, 2);
  ASSERT_THAT(forks, SizeIs(2));
  for (const char* kind : {"user", "mnt", "pid", "net", "ipc", "uts"}) {
    std::set<std::string> namespaces;
    for (const pid_t process : {getpid(), server, forks[0], forks[1]}) {
      namespaces.insert(
          std::filesystem::read_symlink(fmt::format("/proc/{}/ns/{}", process, kind)));
    }
    EXPECT_THAT(namespaces, SizeIs(4)) << kind;
  }
}

TEST_P(ForkServerPooled, LandlockHoldsInsideAForksPrivateRoot) {
  const std::string listing = "import os\nos.listdir('/')";
  ProcessBackend with(runtime_);
  EXPECT_TRUE(ended(open_on(with)->run(cell_job(listing), {}).result, RunStatus::kError,
                    "PermissionError"));
  ProcessBackend without(runtime_, {.landlock_abi = 0});
  printed_by(*open_on(without), listing);
}

TEST_P(ForkServerPooled, ServerKeepsNoFileOfAClosedSession) {
  ProcessBackend backend(runtime_);
  const auto first = open_on(backend);
  auto last = open_on(backend);
  printed_by(*last, "open('left', 'w')");
  const std::string file =
      fmt::format("/proc/{}/root/snipgate-workspace/left", children_of(getpid()).at(0));
  EXPECT_TRUE(std::filesystem::exists(file));
  last.reset();
  EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_P(ForkServerPooled, DeathOfAForkSparesTheOthersAndThatOfTheServerIsTold) {
  for (const bool namespaces : {true, false}) {
    ProcessBackend backend(runtime_, {.namespaces = namespaces});
    const auto end = [](pid_t victim, pid_t parent) {
      const pid_t child = children_of(parent).at(0);
      kill(victim, SIGKILL);
      EXPECT_TRUE(eventually([&] { return has_exited(child); }));
    };
    const auto first = open_on(backend);
    const pid_t server = children_of(getpid()).at(0);
    const pid_t first_parent = forks_of(server, 1).at(0);
    const auto second = open_on(backend);
    const pid_t second_parent = forks_of(server, 2).at(1);
    printed_by(*first, "pass");
    const std::string hash = printed_by(*second, kPrintHash);

    end(first_parent, first_parent);
    EXPECT_TRUE(first->run(cell_job("pass"), {}).result.state_lost);
    EXPECT_EQ(printed_by(*second, kPrintHash), hash);
    EXPECT_EQ(printed_by(*open_on(backend), kPrintHash), hash);

    end(server, second_parent);
    EXPECT_TRUE(second->run(cell_job("pass"), {}).result.state_lost);
    const auto third = open_on(backend);
    EXPECT_NE(printed_by(*third, kPrintHash), hash);
    EXPECT_EQ(printed_by(*open_on(backend), kPrintHash), printed_by(*third, kPrintHash));
  }
}

TEST_P(ForkServerPooled, SessionGetsNoneOfTheForksThatDiedInThePool) {
  constexpr std::size_t kSize = 4;
  ProcessBackend backend(runtime_, {}, kSize);
  {
    std::array<std::unique_ptr<BackendSession>, kSize> sessions;
    std::ranges::generate(sessions, [&] { return open_on(backend); });
  }
  const pid_t server = children_of(getpid()).at(0);
  kill(server, SIGKILL);
  EXPECT_TRUE(eventually([&] { return has_exited(server); }));
  printed_by(*open_on(backend), "pass");
}

TEST_P(ForkServerPooled, WaitingForAForkCanBeCancelled) {
  ProcessBackend backend(runtime_);
  const auto first = open_on(backend);
  const pid_t server = children_of(getpid()).at(0);
  kill(server, SIGSTOP);
  {
    const std::jthread opening([&](const std::stop_token& stop) {
      const OpenedSession opened = backend.open_session(printing_cell(""), stop);
      EXPECT_TRUE(!opened && opened.error().status == RunStatus::kCancelled);
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  kill(server, SIGCONT);
  EXPECT_EQ(printed_by(*open_on(backend), kPrintHash), printed_by(*first, kPrintHash));
}

TEST_P(ForkServerPooled, PassingShortageDoesNotWeakenAServer) {
  in_own_process([&] {
    deny_system_call("clone", EAGAIN, CLONE_NEWPID);
    ProcessBackend backend(runtime_);
    const OpenedSession opened = backend.open_session(cell_job(""), {});
    ASSERT_FALSE(opened);
    EXPECT_TRUE(ended(opened.error(), RunStatus::kUnavailable, "start-up"));
  });
}

TEST_P(ForkServerPooled, ParentIsLaunchedWhereAForkCannotBeConfined) {
  for (const auto& denied : {std::pair<const char*, std::uint64_t>{"unshare", CLONE_NEWUSER},
                             {"setns", 0},
                             {"pidfd_open", 0}}) {
    as_each_user([&] {
      deny_system_call(denied.first, EPERM, denied.second);
      ProcessBackend backend(runtime_);
      const std::array sessions = {open_on(backend), open_on(backend)};
      EXPECT_NE(printed_by(*sessions[0], kPrintHash), printed_by(*sessions[1], kPrintHash));
      EXPECT_THAT(sessions[1]->run(cell_job("pass"), {}).result.protections,
                  Contains("private_root"));
      EXPECT_THAT(children_of(getpid()), SizeIs(2));
    });
  }
}

TEST_P(ForkServerPooled, RootKeepsItsPrivateRootWithoutUserNamespaces) {
  if (geteuid() != 0) {
    SKIP_OUTSIDE_CI("this takes root");
  }
  in_own_process([&] {
    deny_system_call("clone", EPERM, CLONE_NEWUSER);
    ProcessBackend backend(runtime_);
    const std::array sessions = {open_on(backend), open_on(backend)};
    EXPECT_NE(printed_by(*sessions[0], kPrintHash), printed_by(*sessions[1], kPrintHash));
    EXPECT_THAT(sessions[1]->run(cell_job("pass"), {}).result.protections,
                testing::AllOf(Contains("private_root"), Contains("landlock"),
                               testing::Not(Contains("user_namespace"))));
  });
}

ON_EVERY_RUNTIME(ForkServerPooled);

}  // namespace
}  // namespace snipgate::executor
