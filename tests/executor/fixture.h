// What the sandbox's tests share: runtimes, jobs, scratch folders and processes of their own.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "executor/backends/process/process_backend.h"

// A machine that cannot try a case skips it, but CI must not.
#define SKIP_OUTSIDE_CI(reason)                       \
  do {                                                \
    if (std::getenv("CI") != nullptr) {               \
      FAIL() << "CI may not skip this: " << (reason); \
    }                                                 \
    GTEST_SKIP() << (reason);                         \
  } while (false)

// Runs a suite derived from SandboxTest on every runtime.
#define ON_EVERY_RUNTIME(Suite) \
  INSTANTIATE_TEST_SUITE_P(Runtimes, Suite, testing::ValuesIn(runtime_paths()))

namespace snipgate::executor {

// From SNIPGATE_TEST_RUNTIMES.
std::vector<std::string> runtime_paths();

// Loads no library and needs no table, so it starts quickly.
Job plain_job(std::string source);
// Its first line imports numpy and pandas, so `body` starts at line 2.
Job table_job(const std::string& body);
// For a session with a small workspace, and without the guard.
Job cell_job(std::string source);

bool host_has(std::string_view feature);

// Empty for a run that is ok.
inline RunError error_of(const RunResult& result) { return result.error.value_or(RunError()); }

testing::AssertionResult ended(const RunResult& result, RunStatus status,
                               std::string_view type = "");

class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name = "") const;
  // Makes the folders on the way, and returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path root_;
};

std::string read_file(const std::string& path);

struct Unconfined {
  bool succeeded = false;
  std::string output;
};

// The control for a case: the same hand-written source on a plain interpreter.
Unconfined run_unconfined(const std::string& python, const std::string& source);

// For tests that change their process for good. A failure in `body` fails the test.
void in_own_process(const std::function<void()>& body);

// In its own process, as whoever runs the tests and, if that is root, as an ordinary user too.
void as_each_user(const std::function<void()>& body);

// Makes one system call fail in this process and its children, as a restrictive host would. With
// `flags`, only when the first argument has them.
void deny_system_call(const char* name, int error, std::uint64_t flags = 0);

// Whether this process has a child, living or dead. Orphans count once it is a subreaper.
bool has_children();
std::vector<pid_t> children_of(pid_t process);

// False if it is still false after a minute.
bool eventually(const std::function<bool()>& condition);

class SandboxTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  RunResult run(const Job& job, const ProcessOptions& options = {}) const;
  // For a test with many runs: they share a parent, which has `runtime_` as the first found it.
  RunResult run_warm(const Job& job) const;

  Runtime runtime_;

 private:
  mutable std::optional<ProcessBackend> warm_;
};

// For suites that try the sandbox with and without each of the two.
class LandlockAndNamespacesTest : public SandboxTest {
 protected:
  void SetUp() override;
};

}  // namespace snipgate::executor
