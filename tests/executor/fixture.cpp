#include "tests/executor/fixture.h"

#include <fmt/format.h>
#include <grp.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

#include "executor/backends/process/machine_probe.h"

namespace snipgate::executor {

std::vector<std::string> runtime_paths() {
  const char* setting = std::getenv("SNIPGATE_TEST_RUNTIMES");
  std::istringstream list(setting != nullptr && *setting != '\0' ? setting : "/usr/bin/python3");
  std::vector<std::string> paths;
  for (std::string path; std::getline(list, path, ':');) {
    paths.push_back(path);
  }
  return paths;
}

Job plain_job(std::string source) {
  Job job{.source = std::move(source), .table = ResultUse::kOptional};
  // Generous, so that a loaded machine does not turn a test into a timeout.
  job.limits.wall = std::chrono::minutes(2);
  job.guard.trips = {"open",   "directory", "ctypes",      "process",
                     "socket", "exec",      "deserialise", "frame"};
  return job;
}

Job table_job(const std::string& body) {
  Job job = plain_job("import numpy as np, pandas as pd\n" + body);
  job.table = ResultUse::kRequired;
  return job;
}

Job cell_job(std::string source) {
  Job job = plain_job(std::move(source));
  job.is_cell = true;
  job.guard.trips.clear();
  job.guard.reads_files = job.guard.writes_files = true;
  job.limits.workspace = {.bytes = 1U << 20U, .files = 8};
  return job;
}

bool host_has(std::string_view feature) {
  const std::vector<HostCheck> features = probe_machine();
  return std::any_of(features.begin(), features.end(), [&](const HostCheck& found) {
    return found.name == feature && found.available;
  });
}

testing::AssertionResult ended(const RunResult& result, RunStatus status, std::string_view type) {
  const RunError error = error_of(result);
  return testing::AssertionResult(result.status == status && error.type == type)
         << fmt::format("status {}, type `{}`, line {}: {}", static_cast<int>(result.status),
                        error.type, error.line.value_or(0), error.message);
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "snipgate-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), name);
  }
  root_ = std::filesystem::canonical(name);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string Scratch::path(const std::string& name) const {
  return name.empty() ? root_ : root_ / name;
}

std::string Scratch::write(const std::string& name, std::string_view content) const {
  std::filesystem::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name) << content;
  return path(name);
}

std::string read_file(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

Unconfined run_unconfined(const std::string& python, const std::string& source) {
  const Scratch scratch;
  const std::string command = fmt::format("'{}' -IB -W ignore -X utf8 '{}' > '{}'", python,
                                          scratch.write("case.py", source), scratch.path("output"));
  const bool succeeded = std::system(command.c_str()) == 0;
  return {succeeded, read_file(scratch.path("output"))};
}

void in_own_process(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t pid = fork();
  ASSERT_GE(pid, 0);
  if (pid == 0) {
    try {
      body();
    } catch (const std::exception& problem) {
      ADD_FAILURE() << problem.what();
    }
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(pid, &status, 0), pid);
  EXPECT_EQ(status, 0) << "the test's own process failed; see above";
}

void as_each_user(const std::function<void()>& body) {
  constexpr uid_t kOrdinaryUser = 65534;
  in_own_process(body);
  if (geteuid() == 0) {
    in_own_process([&] {
      SCOPED_TRACE("as an ordinary user");
      ASSERT_TRUE(setgroups(0, nullptr) == 0 && setgid(kOrdinaryUser) == 0 &&
                  setuid(kOrdinaryUser) == 0);
      // As after a login; changing the user has switched it off.
      prctl(PR_SET_DUMPABLE, 1, 0, 0, 0);
      body();
    });
  }
}

void deny_system_call(const char* name, int error, std::uint64_t flags) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
  const scmp_arg_cmp condition{0, SCMP_CMP_MASKED_EQ, flags, flags};
  EXPECT_EQ(
      seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(error), seccomp_syscall_resolve_name(name),
                             flags == 0 ? 0 : 1, &condition),
      0);
  EXPECT_EQ(seccomp_load(filter), 0);
  seccomp_release(filter);
}

bool has_children() {
  siginfo_t info{};
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

std::vector<pid_t> children_of(pid_t process) {
  std::vector<pid_t> found;
  std::error_code error;
  for (const auto& task :
       std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process), error)) {
    std::istringstream list(read_file(task.path() / "children"));
    found.insert(found.end(), std::istream_iterator<pid_t>(list), {});
  }
  return found;
}

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    if (condition()) {
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

void SandboxTest::SetUp() {
  static std::map<std::string, Runtime> known;
  if (!known.contains(GetParam())) {
    const auto found = find_runtime(GetParam());
    ASSERT_TRUE(found) << found.error().message;
    known[GetParam()] = *found;
  }
  runtime_ = known[GetParam()];
}

void LandlockAndNamespacesTest::SetUp() {
  SandboxTest::SetUp();
  if (!host_has("landlock") || !host_has("private_root")) {
    SKIP_OUTSIDE_CI("this host lacks landlock or namespaces");
  }
}

RunResult SandboxTest::run(const Job& job, const ProcessOptions& options) const {
  return ProcessBackend(runtime_, options).run(job, {});
}

RunResult SandboxTest::run_warm(const Job& job) const {
  return (warm_ ? *warm_ : warm_.emplace(runtime_, ProcessOptions{}, 1)).run(job, {});
}

}  // namespace snipgate::executor
