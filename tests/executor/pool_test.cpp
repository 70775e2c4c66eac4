// Warm parents: nothing carries over, and no fate of one run harms another.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <set>
#include <sstream>
#include <thread>

#include "base/descriptor.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using namespace std::chrono_literals;

constexpr const char* kSleeps = "import time\nprint('up')\ntime.sleep(600)";

std::vector<pid_t> parents() { return children_of(getpid()); }

// Waits until a child of one of our parents is blocked in the kernel function.
pid_t child_waiting_in(std::string_view function) {
  for (int attempt = 0; attempt < 30'000; ++attempt) {
    for (const pid_t parent : parents()) {
      for (const pid_t child : children_of(parent)) {
        if (read_file(fmt::format("/proc/{}/wchan", child)).find(function) != std::string::npos) {
          return child;
        }
      }
    }
    std::this_thread::sleep_for(2ms);
  }
  throw std::runtime_error("no child waits there");
}

// Empty if this user may not look.
std::string writable_memory_of(pid_t process) {
  const Descriptor memory(open(fmt::format("/proc/{}/mem", process).c_str(), O_RDONLY));
  std::istringstream maps(read_file(fmt::format("/proc/{}/maps", process)));
  std::string all;
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" rw") != std::string::npos) {
      const std::uint64_t start = std::stoull(line, nullptr, 16);
      std::string part(std::stoull(line.substr(line.find('-') + 1), nullptr, 16) - start, '\0');
      if (pread(memory.get(), part.data(), part.size(), static_cast<off_t>(start)) > 0) {
        all += part;
      }
    }
  }
  return all;
}

Job pooled_job(std::string source, std::vector<std::string> preload = {"random"}) {
  Job job = plain_job(std::move(source));
  job.preload = std::move(preload);
  job.guard.trips.clear();
  job.result = ResultUse::kOptional;
  job.limits.output.text_characters = 100;
  return job;
}

std::string answer(Backend& backend, const Job& job) {
  const RunResult result = backend.run(job, {});
  EXPECT_TRUE(ended(result, RunStatus::kOk)) << job.source;
  return result.result.value_or("");
}

using Pooled = SandboxTest;

TEST_P(Pooled, NothingCarriesOverInOneParent) {
  ProcessBackend backend(runtime_, {}, 1);
  Job first = pooled_job(R"(
import builtins, colorsys, fcntl, os, random
mark = builtins.mark = random.mark = os.environ["MARK"] = "set"
for device in (1, 6):
    fcntl.fcntl(device, fcntl.F_SETFL, os.O_NONBLOCK)
)");
  first.modules = {"colorsys"};
  answer(backend, first);
  const std::vector<pid_t> before = parents();
  EXPECT_EQ(answer(backend, pooled_job(R"(
import builtins, os, random, sys
result = [name for name, place in {"globals": globals(), "builtins": vars(builtins),
                                   "module": vars(random)}.items() if "mark" in place]
result += ["MARK" in os.environ, "colorsys" in sys.modules]
result += [device for device in (1, 6) if not os.get_blocking(device)]
)")),
            "[false,false]");
  EXPECT_THAT(before, testing::SizeIs(1));
  EXPECT_EQ(parents(), before);
}

TEST_P(Pooled, GeneratorsAreFreshOrSeededWhereverTheyWereLoaded) {
  const std::string draw =
      "import random, numpy\nresult = [random.random(), numpy.random.random()]";
  const Scratch packages;
  packages.write("keeper.py",
                 "from numpy.random import default_rng as make\nown, fixed = make(), make(1)");
  runtime_.module_path.push_back(packages.path());
  ProcessBackend backend(runtime_, {}, 2);
  Job warm = pooled_job(draw + "[0]", {"random", "not_installed", "keeper"});
  EXPECT_NE(answer(backend, warm), answer(backend, warm));
  warm.source = draw + "[1]";
  EXPECT_NE(answer(backend, warm), answer(backend, warm));
  warm.source = "import keeper\nresult = keeper.own.random()";
  EXPECT_NE(answer(backend, warm), answer(backend, warm));
  warm.source = "import keeper\nresult = keeper.fixed.random()";
  EXPECT_EQ(answer(backend, warm), answer(backend, warm));

  warm.source = draw;
  Job late = pooled_job(draw, {});
  warm.seed = late.seed = 7;
  EXPECT_EQ(answer(backend, warm), "[0.32383276483316237,0.07630828937395717]");
  EXPECT_EQ(answer(backend, late), answer(backend, warm));
}

TEST_P(Pooled, ParentNeverHoldsASnippetAResultOrAModuleName) {
  ProcessBackend backend(runtime_, {}, 1);
  const auto job = [](const std::string& source) {
    return pooled_job(source, {"encodings.cp1140"});
  };
  EXPECT_EQ(answer(backend, job("result = 'K3Y' + 'of-result' # K3Yof-source\nprint(result)")),
            "\"K3Yof-result\"");
  Job absent = job("");
  absent.modules = {"K3Yof_module"};
  EXPECT_EQ(error_of(backend.run(absent, {})).message,
            "The module `K3Yof_module` is not installed for this Python.");
  // A child that is killed leaves most of this request unread.
  Job unread = job(std::string(8 << 20, '#') + "K3Yof-unread");
  unread.limits.wall = 1ms;
  EXPECT_TRUE(ended(backend.run(unread, {}), RunStatus::kTimeout, "wall-time"));
  EXPECT_TRUE(ended(backend.run(job(R"(
import ctypes, sys
word = ctypes.c_long(int.from_bytes(b"K3Yof-ar", sys.byteorder))
ctypes.CDLL(None).syscall(434, *[word] * 5)  # pidfd_open, with invalid flags
)"),
                                {}),
                    RunStatus::kViolation, "system-call"));
  answer(backend, job("pass"));

  const std::string memory = writable_memory_of(parents().at(0));
  if (memory.empty()) {
    SKIP_OUTSIDE_CI("this user may not read the parent's memory");
  }
  // The control is a name that the parent keeps: freed memory may be used again.
  EXPECT_NE(memory.find("encodings.cp1140"), std::string::npos);
  EXPECT_EQ(memory.find("K3Yof"), std::string::npos);
  EXPECT_EQ(memory.find(std::string(64, '#') + std::string(64, '#')), std::string::npos);
}

TEST_P(Pooled, EachRunHasItsOwnLimitsAndATimeoutKeepsTheParent) {
  ProcessBackend backend(runtime_, {}, 1);
  Job hungry = pooled_job("result = len(bytes(64 << 20))");
  const Job roomy = hungry;
  hungry.limits.memory_bytes = 32U << 20U;
  answer(backend, roomy);
  const std::vector<pid_t> before = parents();
  EXPECT_TRUE(ended(backend.run(hungry, {}), RunStatus::kMemory, "MemoryError"));
  answer(backend, roomy);

  Job looping = pooled_job("while True: pass");
  looping.limits.wall = 200ms;
  const RunResult result = backend.run(looping, {});
  EXPECT_TRUE(ended(result, RunStatus::kTimeout, "wall-time"));
  EXPECT_GT(result.timings.cpu_ms, 0);
  EXPECT_GE(result.timings.run_ms, 200);
  EXPECT_GT(result.peak_memory_bytes, 0);
  EXPECT_EQ(parents(), before);
}

TEST_P(Pooled, RunDoesNotFailForAParentOrChildThatDiedBeforeIt) {
  for (const bool namespaces : {true, !host_has("landlock")}) {
    ProcessBackend backend(runtime_, {.namespaces = namespaces}, 1);
    const Job job = pooled_job("result = 1");
    EXPECT_FALSE(backend.warm_up(job, 1, {}));
    const pid_t first = parents().at(0);
    kill(children_of(first).at(0), SIGKILL);
    std::this_thread::sleep_for(100ms);
    EXPECT_EQ(answer(backend, job), "1");
    EXPECT_THAT(parents(), testing::ElementsAre(first));
    kill(first, SIGKILL);
    EXPECT_EQ(answer(backend, job), "1");
    EXPECT_THAT(parents(), testing::ElementsAre(testing::Ne(first)));
  }
}

TEST_P(Pooled, ParentThatDoesNotConfirmAKillIsDiscarded) {
  ProcessBackend backend(runtime_, {}, 1);
  std::stop_source stop;
  std::jthread running([&] {
    EXPECT_EQ(backend.run(pooled_job(kSleeps), stop.get_token()).status, RunStatus::kCancelled);
  });
  child_waiting_in("nanosleep");
  kill(parents().at(0), SIGSTOP);
  stop.request_stop();
  running.join();
  EXPECT_FALSE(has_children());
}

TEST_P(Pooled, CancellingWorksWhileWaitingStartingAndRunning) {
  const Scratch packages;
  packages.write("slow.py", "import time; time.sleep(600)");
  runtime_.module_path.push_back(packages.path());
  ProcessBackend backend(runtime_, {}, 1);
  const auto start = [&](Job job, RunResult& result) {
    return std::jthread([&, job = std::move(job)](const std::stop_token& stop) {
      result = backend.run(job, stop);
    });
  };
  std::array<RunResult, 4> outcomes;
  {
    const std::jthread running = start(pooled_job(kSleeps), outcomes[0]);
    child_waiting_in("nanosleep");
    const std::jthread waiting = start(pooled_job("pass"), outcomes[1]);
    std::this_thread::sleep_for(50ms);
  }
  const std::vector<pid_t> before = parents();
  {
    Job importing = pooled_job("pass");
    importing.modules = {"slow"};
    const std::jthread starting = start(importing, outcomes[2]);
    child_waiting_in("nanosleep");
  }
  answer(backend, pooled_job("pass"));
  EXPECT_EQ(parents(), before);
  {
    const std::jthread warming = start(pooled_job("pass", {"slow"}), outcomes[3]);
    std::this_thread::sleep_for(200ms);
  }
  for (const RunResult& result : outcomes) {
    EXPECT_TRUE(ended(result, RunStatus::kCancelled, "cancelled"));
  }
  EXPECT_EQ(outcomes[0].standard_output.text, "up\n");
  EXPECT_GT(outcomes[0].peak_memory_bytes, 0);
  answer(backend, pooled_job("pass"));
}

TEST_P(Pooled, ParentsOutliveTheirThreadAndNotTheBackend) {
  in_own_process([&] {
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    for (const bool namespaces : {true, !host_has("landlock")}) {
      {
        ProcessBackend backend(runtime_, {.namespaces = namespaces}, 2);
        std::jthread([&] { EXPECT_FALSE(backend.warm_up(pooled_job(""), 5, {})); }).join();
        const std::vector<pid_t> before = parents();
        ASSERT_THAT(before, testing::SizeIs(2));
        answer(backend, pooled_job("pass"));
        EXPECT_EQ(parents(), before);
        // Another key takes the place of one.
        answer(backend, pooled_job("pass", {"json"}));
        EXPECT_THAT(parents(),
                    testing::UnorderedElementsAre(testing::AnyOfArray(before),
                                                  testing::Not(testing::AnyOfArray(before))));
      }
      EXPECT_FALSE(has_children());
    }
  });
}

TEST_P(Pooled, ThreadsGetTheirOwnAnswersWhileParentsAreKilled) {
  const auto descriptors = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = descriptors();
  {
    ProcessBackend backend(runtime_, {}, 3);
    constexpr int kRuns = 180;
    constexpr int kKills = 3;
    std::atomic<int> next = 0;
    std::atomic<int> lost = 0;
    const auto work = [&] {
      for (int number = next++; number < kRuns; number = next++) {
        const std::array<std::pair<std::string, std::string>, 3> kinds = {
            {{"", ""}, {"1 / 0", "ZeroDivisionError"}, {"bytes(2 << 30)", "MemoryError"}}};
        const auto& [ending, type] = kinds.at(number % kinds.size());
        const RunResult result =
            backend.run(pooled_job(fmt::format("print({})\n{}", number, ending)), {});
        if (result.error.value_or(RunError{}).type == "sandbox-lost") {
          ++lost;
        } else {
          EXPECT_EQ(result.error.value_or(RunError{}).type, type);
          EXPECT_EQ(result.standard_output.text, fmt::format("{}\n", number));
        }
        const std::vector<pid_t> now = parents();
        if (number % (kRuns / kKills) == 20 && !now.empty()) {
          kill(now.front(), SIGKILL);
        }
      }
    };
    {
      std::array<std::jthread, 6> threads;
      std::generate(threads.begin(), threads.end(), [&] { return std::jthread(work); });
    }
    EXPECT_LE(lost, kKills);
    EXPECT_LE(parents().size(), 3);
  }
  EXPECT_EQ(descriptors(), before);
  EXPECT_FALSE(has_children());
}

TEST_P(Pooled, ChildThatDoesNotReadHoldsUpNeitherItsEndNorTheNextRun) {
  ProcessBackend backend(runtime_, {}, 1);
  Job job = pooled_job(std::string(1 << 20, '#'));
  job.limits.wall = 200ms;
  EXPECT_FALSE(backend.warm_up(job, 1, {}));
  const std::vector<pid_t> before = parents();
  kill(children_of(before.at(0)).at(0), SIGSTOP);
  EXPECT_TRUE(ended(backend.run(job, {}), RunStatus::kTimeout, "wall-time"));
  EXPECT_EQ(answer(backend, pooled_job(job.source + "\nresult = 1")), "1");
  EXPECT_EQ(parents(), before);
}

ON_EVERY_RUNTIME(Pooled);

}  // namespace
}  // namespace snipgate::executor
