// What holds for the sessions of every backend that runs its own child. Run it under with-podman.
#include <fmt/format.h>

#include <thread>

#include "executor/backends/container/container_backend.h"
#include "executor/frames.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct SessionSubject {
  std::string name;
  std::function<std::unique_ptr<Backend>()> make;
};

void PrintTo(const SessionSubject& subject, std::ostream* out) { *out << subject.name; }

std::vector<SessionSubject> session_subjects() {
  const char* image = std::getenv("SNIPGATE_IMAGE");
  std::vector<SessionSubject> all = {
      {"container", [options = ContainerOptions{"podman", image != nullptr ? image : ""}] {
         return std::make_unique<ContainerBackend>(options);
       }}};
  const auto add = [&all](const std::string& python, ProcessOptions options) {
    all.push_back({fmt::format("process_{}", all.size()), [=] {
                     return std::make_unique<ProcessBackend>(find_runtime(python).value(), options);
                   }});
  };
  for (const std::string& python : runtime_paths()) {
    add(python, {});
  }
  if (host_has("landlock")) {
    add(runtime_paths().front(), {.namespaces = false, .notification = false});
  }
  return all;
}

std::vector<std::string> names_of(const std::vector<Artifact>& artifacts) {
  std::vector<std::string> names;
  names.reserve(artifacts.size());
  for (const Artifact& artifact : artifacts) {
    names.push_back(artifact.name);
  }
  return names;
}

class SessionContract : public testing::TestWithParam<SessionSubject> {
 protected:
  SessionContract() {
    job_.is_cell = true;
    job_.result = ResultUse::kOptional;
    job_.limits.memory_bytes = 256U << 20U;
    job_.limits.workspace = {.bytes = 1U << 20U, .files = 8};
    job_.limits.output = {.text_characters = 1000,
                          .artifacts = 4,
                          .artifact_bytes = 1000,
                          .all_artifact_bytes = 1000,
                          .kept_files = 8,
                          .kept_bytes = 1000,
                          .artifact_types = {"txt"}};
    job_.guard.reads_files = job_.guard.writes_files = true;
  }

  // The first one opens the session.
  CellOutcome outcome_of(std::string source, const std::stop_token& stop = {}) {
    job_.source = std::move(source);
    if (!session_) {
      auto opened = backend_->open_session(job_, {});
      if (!opened) {
        return {.result = opened.error(), .began = false};
      }
      session_ = *std::move(opened);
    }
    CellOutcome outcome = session_->run(job_, stop);
    job_.inputs = {};
    job_.files = {};
    job_.limits.wall = std::chrono::minutes(2);
    job_.last_cell_was_ok = outcome.result.status == RunStatus::kOk;
    return outcome;
  }

  RunResult cell(std::string source) { return outcome_of(std::move(source)).result; }

  std::string printed(const std::string& expression) {
    const RunResult result = cell("print(" + expression + ", end='')");
    EXPECT_TRUE(ended(result, RunStatus::kOk));
    return result.standard_output.text;
  }

  // Cancels the cell once it has printed, so that the test does not depend on a time.
  RunResult cancelled(const std::string& source) {
    std::stop_source stop;
    job_.on_output = [&stop](auto&&...) { stop.request_stop(); };
    RunResult result = outcome_of(source, stop.get_token()).result;
    job_.on_output = {};
    return result;
  }

  Job job_ = plain_job("");
  std::unique_ptr<Backend> backend_ = GetParam().make();
  std::unique_ptr<BackendSession> session_;
};

TEST_P(SessionContract, KeepsVariablesThroughErrorsAndCountsLinesInTheCell) {
  EXPECT_THAT(cell("def f():\n\n\n\n    1 / 0\na = 1").protections, testing::Contains("guard"));
  const RunResult failed = cell("a += 1\nf()\na += 1");
  EXPECT_TRUE(ended(failed, RunStatus::kError, "ZeroDivisionError"));
  EXPECT_EQ(error_of(failed).line, 2U);
  for (const char* source : {"raise SystemExit", "x = bytearray(1 << 30)", "def g(): g()\ng()"}) {
    const RunResult result = cell(source);
    EXPECT_TRUE(result.error && !result.state_lost) << source;
  }
  EXPECT_TRUE(ended(cell("x = []\nwhile True: x.append(bytearray(1 << 20))"), RunStatus::kMemory,
                    "MemoryError"));
  EXPECT_TRUE(ended(cell("del x"), RunStatus::kOk));
  EXPECT_EQ(printed("a, len(bytearray(100 << 20))"), "2 104857600");
}

TEST_P(SessionContract, InterruptsFirstAndKillsOnlyACellThatGoesOn) {
  cell("import time\na = 5");
  for (const char* loop :
       {"while True: pass", "time.sleep(600)", "while True: print('x' * 9999)"}) {
    const RunResult result =
        cancelled(fmt::format("try:\n  print()\n  {}\nfinally:\n  a += 1", loop));
    EXPECT_TRUE(ended(result, RunStatus::kCancelled, "cancelled")) << loop;
    EXPECT_FALSE(result.state_lost) << loop;
  }
  job_.limits.wall = std::chrono::milliseconds(200);
  // It has caught the interrupt, so it may have skipped work.
  const RunResult caught = cell("try:\n  time.sleep(600)\nexcept BaseException:\n  pass");
  EXPECT_TRUE(ended(caught, RunStatus::kTimeout, "wall-time"));
  EXPECT_EQ(printed("a"), "8");

  const RunResult killed =
      cancelled("try:\n  print()\n  time.sleep(600)\nfinally:\n  time.sleep(600)");
  EXPECT_TRUE(ended(killed, RunStatus::kCancelled, "cancelled"));
  EXPECT_TRUE(killed.state_lost);
}

TEST_P(SessionContract, CountsCpuTimeForEachCell) {
  job_.limits.cpu = std::chrono::seconds(1);
  const char* burn = "end = time.process_time() + 0.6\nwhile time.process_time() < end: pass";
  cell("import time");
  EXPECT_TRUE(ended(cell(burn), RunStatus::kOk));
  EXPECT_TRUE(ended(cell(burn), RunStatus::kOk));
  const RunResult spent = cell("\nwhile True: pass");
  EXPECT_TRUE(ended(spent, RunStatus::kTimeout, "cpu-time"));
  EXPECT_FALSE(spent.state_lost);
  const RunResult killed = cell("sum(range(1 << 60))");
  EXPECT_TRUE(ended(killed, RunStatus::kTimeout, "cpu-time"));
  EXPECT_TRUE(killed.state_lost);
}

TEST_P(SessionContract, ReturnsOnlyWhatTheCellMade) {
  const std::vector<SuppliedFile> files = {{"in/given.txt", "1"}};
  job_.files = files;
  job_.keeps_files = true;
  const RunResult first = cell("result = [1]\nopen('a.txt', 'w').write('1')");
  EXPECT_THAT(names_of(first.artifacts), ElementsAre("a.txt"));
  EXPECT_EQ(first.kept_files.value().size(), 2U);

  const RunResult idle = cell("len(result)");
  EXPECT_FALSE(idle.result || idle.kept_files);
  EXPECT_THAT(idle.artifacts, IsEmpty());
  EXPECT_EQ(cell("result.append(2)").result, "[1,2]");
  // With as many bytes, and far sooner than the kernel's clock ticks.
  for (int round = 0; round < 20; ++round) {
    EXPECT_THAT(names_of(cell("open('in/given.txt', 'w').write('2')").artifacts),
                ElementsAre("in/given.txt"));
  }
  EXPECT_THAT(names_of(cell("open('b.txt', 'w').write('3')\n1 / 0").artifacts),
              ElementsAre("b.txt"));
  cancelled("open('c.txt', 'w').write('4')\nprint()\nwhile True: pass");
  job_.files = files;
  const RunResult last = cell("print(open('in/given.txt').read())");
  EXPECT_EQ(last.standard_output.text, "1\n");
  EXPECT_THAT(last.artifacts, IsEmpty());
  EXPECT_EQ(last.kept_files.value().size(), 4U);
}

TEST_P(SessionContract, BindsAllInputsOfACellOrNone) {
  cell("n = 1");
  const std::vector<RunInput> bad = {RunInput::json("n", "2"),
                                     RunInput::table("t", {"t.csv", std::string("\0\1\2", 3)})};
  job_.inputs = bad;
  const CellOutcome refused = outcome_of("n = 3");
  EXPECT_TRUE(ended(refused.result, RunStatus::kError, "bad-input"));
  EXPECT_FALSE(refused.began || refused.result.state_lost);
  const std::vector<RunInput> good = {RunInput::table("t", {"t.csv", "a\n4\n"})};
  job_.inputs = good;
  EXPECT_EQ(printed("n, t.a[0]"), "1 4");
}

TEST_P(SessionContract, ViolationLosesTheState) {
  cell("def f():\n\n\n  open('/etc/passwd')");
  const RunResult result = cell("\nf()");
  EXPECT_TRUE(ended(result, RunStatus::kViolation, "guard-open"));
  EXPECT_EQ(error_of(result).line, 2U);
  EXPECT_TRUE(result.state_lost);
}

TEST_P(SessionContract, ChildThatSpeaksAfterItsEndingIsKilled) {
  job_.guard.trips.clear();
  const RunResult result = cell(fmt::format("import os\nos.write(4, bytes([{}, 0, 0, 0, 0, 40]))",
                                            static_cast<int>(FrameKind::kDone)));
  EXPECT_TRUE(ended(result, RunStatus::kOutputRejected, "malformed-output"));
  EXPECT_TRUE(result.state_lost);
}

TEST_P(SessionContract, ReadOnlyWorkspaceTakesFilesOrSaysThatItCannot) {
  job_.guard.writes_files = false;
  const std::vector<SuppliedFile> first = {{"in/a.txt", "1"}};
  job_.files = first;
  EXPECT_EQ(printed("open('in/a.txt').read()"), "1");
  const std::vector<SuppliedFile> second = {{"in/a.txt", "2"}};
  job_.files = second;
  const RunResult result = cell("print(open('in/a.txt').read())");
  if (GetParam().name == "container") {
    EXPECT_TRUE(ended(result, RunStatus::kError, "bad-input"));
  } else {
    EXPECT_EQ(result.standard_output.text, "2\n");
  }
  EXPECT_FALSE(result.state_lost);
}

INSTANTIATE_TEST_SUITE_P(Backends, SessionContract, testing::ValuesIn(session_subjects()),
                         [](const auto& named) { return named.param.name; });

}  // namespace
}  // namespace snipgate::executor
