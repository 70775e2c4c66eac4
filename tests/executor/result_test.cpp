// How errors, limits and missing libraries come back.
#include <fmt/format.h>

#include <thread>

#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using Outcomes = SandboxTest;

TEST_P(Outcomes, SnippetRunsAsMainAndItsOutputIsDiscarded) {
  const RunResult result = run(plain_job(R"(# coding: latin-1
import os, sys
assert __name__ == "__main__" and vars(sys.modules["__main__"]) is globals()
assert len("é") == 1 and sys.stdin.read() == ""
def f(x: int): pass
assert f.__annotations__ == {"x": int}
print("x" * 1_000_000)
os.write(2, bytes(1_000_000))
)"));
  EXPECT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_FALSE(result.table);
  EXPECT_THAT(result.protections, testing::IsSupersetOf({"no_new_privs", "no_capabilities",
                                                         "rlimits", "seccomp", "guard"}));
}

TEST_P(Outcomes, ErrorIsAListedClassAndTheInnermostLine) {
  const std::vector<std::tuple<std::string, std::string, int>> errors = {
      {"def f():\n    return 1 / 0\nf()", "ZeroDivisionError", 2},
      {"import json\n\njson.loads('{')", "JSONDecodeError", 3},
      {"class Chosen(KeyError): pass\nraise Chosen('chosen')", "KeyError", 2},
      {"class Chosen(BaseException): pass\nraise Chosen", "BaseException", 2},
      {"def f(): f()\nf()", "RecursionError", 1},
      {"x = 1\nx = = 2", "SyntaxError", 2},
      {"raise SystemExit(0)", "SystemExit", 1},
  };
  for (const auto& [source, type, line] : errors) {
    const RunResult result = run_warm(plain_job(source));
    EXPECT_TRUE(ended(result, RunStatus::kError, type));
    EXPECT_EQ(error_of(result).line, line) << source;
    EXPECT_THAT(error_of(result).message + error_of(result).hint,
                testing::Not(testing::HasSubstr("hosen")));
  }
  Job singular = plain_job("import numpy\nnumpy.linalg.inv([[0]])");
  singular.modules = {"numpy"};
  EXPECT_TRUE(ended(run(singular), RunStatus::kError, "LinAlgError"));
}

TEST_P(Outcomes, LeavingEarlyIsNoSuccess) {
  EXPECT_TRUE(ended(run(plain_job("import os; os._exit(0)")), RunStatus::kError, "early-exit"));
  EXPECT_TRUE(ended(run(plain_job("import os; os.abort()")), RunStatus::kError, "crash"));
  EXPECT_NE(run(plain_job("import os; os.close(4)")).status, RunStatus::kOk);
}

TEST_P(Outcomes, ThreadsAndPoolsAreAClearError) {
  for (const char* source :
       {"import threading\nthreading.Thread(target=int).start()",
        "from concurrent.futures import ThreadPoolExecutor\nThreadPoolExecutor(2).submit(int)",
        "import multiprocessing\nmultiprocessing.Pool(2)"}) {
    const RunResult result = run_warm(plain_job(source));
    EXPECT_TRUE(ended(result, RunStatus::kError, "parallelism")) << source;
    EXPECT_EQ(error_of(result).line, 2);
  }
  const Job thread = plain_job("import threading\nthreading.Thread(target=int).start()");
  EXPECT_TRUE(ended(run(thread, {.notification = false}), RunStatus::kError, "parallelism"));
  if (!host_has("seccomp_notification")) {
    SKIP_OUTSIDE_CI("this host lacks seccomp notification");
  }
  const Job aborting =
      plain_job("import os, _thread\ntry: _thread.start_new_thread(int, ())\nfinally: os.abort()");
  EXPECT_TRUE(ended(run(aborting), RunStatus::kError, "parallelism"));
}

TEST_P(Outcomes, CpuLimitHoldsEvenIfItsSignalIsIgnored) {
  Job job = plain_job(
      "import signal\nsignal.signal(signal.SIGXCPU, signal.SIG_IGN)\nfor _ in range(10**10): pass");
  job.limits.cpu = std::chrono::seconds(1);
  EXPECT_TRUE(ended(run(job), RunStatus::kTimeout, "cpu-time"));
}

TEST_P(Outcomes, DeadlineHoldsForASnippetThatSleeps) {
  Job job = plain_job("import time; time.sleep(600)");
  for (const int milliseconds : {0, 50}) {
    job.limits.wall = std::chrono::milliseconds(milliseconds);
    EXPECT_TRUE(ended(run(job), RunStatus::kTimeout, "wall-time"));
  }
}

TEST_P(Outcomes, TextThatIsOnItsWayWhenTheHostEndsARunIsKept) {
  const Scratch scratch;
  runtime_.support_paths.push_back(scratch.path());
  Job job = plain_job(fmt::format(R"(
import os, time
print("first")
while not os.listdir("{}"):
    time.sleep(0.01)
print("second")
time.sleep(600)
)",
                                  scratch.path()));
  job.limits.output.text_characters = 100;
  std::stop_source stop;
  // A host that is held up between the two lines.
  job.corpus_hooks.raw_output = [&](std::string_view bytes) {
    if (bytes.find("first") != std::string_view::npos) {
      scratch.write("go", "");
      std::this_thread::sleep_for(std::chrono::seconds(1));
      stop.request_stop();
    }
  };
  const RunResult result = ProcessBackend(runtime_, {.guard = false}).run(job, stop.get_token());
  EXPECT_EQ(result.status, RunStatus::kCancelled);
  EXPECT_EQ(result.standard_output.text, "first\nsecond\n");
}

TEST_P(Outcomes, HugeLimitsDoNotWrapAround) {
  Job job = plain_job("x = bytes(1000)");
  job.limits = {std::chrono::milliseconds::max(),
                std::chrono::seconds::max(),
                UINT64_MAX,
                1,
                1,
                {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}};
  EXPECT_TRUE(ended(run(job), RunStatus::kOk));
}

TEST_P(Outcomes, MemoryIsWhatTheSnippetMayAdd) {
  constexpr std::uint64_t kLimit = std::uint64_t{128} << 20U;
  const auto limited = [&](const std::string& body) {
    Job job = table_job("df = pd.DataFrame()\n" + body);
    job.limits.memory_bytes = kLimit;
    return run(job);
  };
  const RunResult idle = limited("");
  ASSERT_TRUE(ended(idle, RunStatus::kOk));
  EXPECT_TRUE(ended(limited("x = np.ones(112 * 2**17); x.reshape(-1, 64)[:64] @ np.eye(64)"),
                    RunStatus::kOk));
  // Text columns, which go through Arrow's allocator where pyarrow is installed.
  const RunResult hog =
      limited("hog = [pd.Series([f'{i}{j}' * 2000 for j in range(500)]) for i in range(150)]");
  EXPECT_TRUE(ended(hog, RunStatus::kMemory, "MemoryError"));
  EXPECT_EQ(error_of(hog).line, 3);
  EXPECT_GT(hog.peak_memory_bytes, idle.peak_memory_bytes + kLimit / 2);
  EXPECT_LT(hog.peak_memory_bytes, idle.peak_memory_bytes + kLimit + kLimit / 8);
}

TEST_P(Outcomes, LinearAlgebraWithoutRoomGivesNoWrongTable) {
  // The matrix and its inverse fit, and the workspace does not.
  Job job = table_job("df = pd.DataFrame(np.linalg.inv(np.eye(2500))[:2, :2])");
  job.limits.memory_bytes = 128U << 20U;
  EXPECT_TRUE(ended(run(job), RunStatus::kMemory, "MemoryError"));
}

TEST_P(Outcomes, AnIgnoredExceptionIsNoViolation) {
  EXPECT_TRUE(ended(run(table_job("def rows():\n  try: yield 1\n  finally: pd.Series([1])['x']\n"
                                  "for _ in rows(): break\ndf = pd.DataFrame()")),
                    RunStatus::kOk));
}

TEST_P(Outcomes, MemoryUsedToTheLastByteIsStillReported) {
  Job job = plain_job("chain = None\nfor _ in range(10**7): chain = (chain,)");
  job.limits.memory_bytes = 16U << 20U;
  EXPECT_TRUE(ended(run(job), RunStatus::kMemory, "MemoryError"));
}

TEST_P(Outcomes, MissingLibraryIsNamedButAMissingSubmoduleIsTheSnippetsError) {
  Job job = plain_job("import json\nimport json.not_in_this_version");
  job.modules = {"json.not_in_this_version"};
  const RunResult submodule = run(job);
  EXPECT_TRUE(ended(submodule, RunStatus::kError, "ModuleNotFoundError"));
  EXPECT_EQ(error_of(submodule).line, 2);

  job.modules = {"not_installed.chosen"};
  const RunResult library = run(job);
  EXPECT_TRUE(ended(library, RunStatus::kUnavailable, "missing-module"));
  EXPECT_EQ(error_of(library).message,
            "The module `not_installed` is not installed for this Python.");
}

TEST_P(Outcomes, LibrariesLoadInAConfinedParent) {
  const Scratch packages;
  const Scratch hidden;
  const std::string token = hidden.write("token", "token");
  runtime_.module_path.push_back(packages.path());
  for (const std::string& source :
       {fmt::format("open('{}')", token), std::string("import _socket; _socket.socket()"),
        std::string("import _thread; _thread.start_new_thread(int, ())")}) {
    ASSERT_TRUE(run_unconfined(GetParam(), source).succeeded);
    packages.write("curious.py", source);
    Job job = plain_job("");
    job.modules = {"curious"};
    EXPECT_TRUE(ended(run(job), RunStatus::kUnavailable, "broken-module")) << source;
  }
}

TEST_P(Outcomes, RandomGeneratorsAreReseededInTheChild) {
  const Scratch packages;
  runtime_.module_path.push_back(packages.path());
  packages.write("seeded.py", R"(
import random, numpy.random
def draw(): return random.random(), numpy.random.random()
def seed(): random.seed(1), numpy.random.seed(1)
seed(); first = draw(); seed()
)");
  Job job = plain_job(R"(
import seeded
assert all(a != b for a, b in zip(seeded.draw(), seeded.first))
seeded.seed()
assert seeded.draw() == seeded.first
)");
  job.modules = {"seeded"};
  EXPECT_TRUE(ended(run(job), RunStatus::kOk));
}

TEST_P(Outcomes, InterpreterThatCannotStartSaysWhy) {
  const Scratch scratch;
  runtime_.executable = scratch.path("gone");
  const RunResult result = run(plain_job(""));
  EXPECT_TRUE(ended(result, RunStatus::kUnavailable, "start-up"));
  EXPECT_THAT(error_of(result).message, testing::HasSubstr("No such file"));
}

ON_EVERY_RUNTIME(Outcomes);

}  // namespace
}  // namespace snipgate::executor
