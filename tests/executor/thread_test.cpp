// Threads under the kernel layer alone: how many there may be, what they cost, and their end.
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <thread>

#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

// `start` gives how many of so many waiting threads it could start.
constexpr std::string_view kStartThreads = R"(import os, threading, time
gate, started = threading.Event(), []
def start(count, target=gate.wait):
    for at in range(count):
        started.append(threading.Thread(target=target, daemon=True))
        try:
            started[-1].start()
        except RuntimeError:
            started.pop()
            return at
    return count
)";

Job threaded_job(std::string_view source, std::uint32_t threads = 5) {
  Job job = plain_job(std::string(kStartThreads).append(source));
  job.limits.threads = threads;
  job.limits.output.text_characters = 1000;
  job.error_details = true;
  job.guard.trips.clear();
  return job;
}

testing::AssertionResult is_ok(const RunResult& result) {
  return ended(result, RunStatus::kOk) << ' ' << error_of(result).detail;
}

class Threads : public LandlockAndNamespacesTest {};

TEST_P(Threads, AreCountedAsRootAndAsAUser) {
  const Job job = threaded_job(R"(
for _ in range(20):
    assert start(9) == 4
    gate.set()
    while started:
        started.pop().join()
    gate.clear()
)");
  as_each_user([&] {
    EXPECT_TRUE(is_ok(run(job)));
    EXPECT_TRUE(is_ok(run(job, {.namespaces = false})));
  });
}

// As after `join`. A stalled machine may miss one of the tries, but not all.
TEST_P(Threads, OneThatIsAboutToEndMakesRoom) {
  Job job = threaded_job(R"(
import ctypes
libc, thread, followed = ctypes.CDLL(None), ctypes.c_ulong(), 0
for _ in range(5):
    if libc.pthread_create(ctypes.byref(thread), None, libc.usleep, ctypes.c_void_p(20_000)) == 0:
        followed += start(1, target=int)
        libc.pthread_join(thread, None)
    while started:
        started.pop().join()
assert followed
)",
                         2);
  job.modules = {"ctypes"};
  EXPECT_TRUE(is_ok(run(job)));
}

TEST_P(Threads, WithoutNotificationOnlyAUserWhomTheKernelCountsHasAny) {
  as_each_user([&] {
    const int most = geteuid() == 0 ? 0 : 4;
    EXPECT_TRUE(is_ok(
        run(threaded_job(fmt::format("assert start(9) == {}", most)), {.notification = false})));
  });
}

TEST_P(Threads, LibrariesUseOneCoreWhereNoThreadCanStart) {
  Job job = threaded_job("assert os.cpu_count() == 1 or start(1) == 1");
  job.limits.cores = 2;
  EXPECT_TRUE(is_ok(run(job, {.notification = false})));
}

TEST_P(Threads, AFailedAllocationInOneIsAnError) {
  Job job = threaded_job(R"(
import numpy
from concurrent.futures import ThreadPoolExecutor
ThreadPoolExecutor().submit(numpy.linalg.inv, numpy.eye(2000)).result()
)");
  job.modules = {"numpy"};
  job.guard.trips = {"ctypes"};
  job.limits.memory_bytes = std::uint64_t{90} << 20U;
  EXPECT_TRUE(ended(run(job), RunStatus::kMemory, "MemoryError"));
}

TEST_P(Threads, BlasHasItsBuffersBeforeTheMemoryIsLimited) {
  Job job = threaded_job("import numpy\nsquare = numpy.ones((500, 500))\nsquare @ square");
  job.modules = job.preload = {"numpy"};
  job.limits.cores = 4;
  job.limits.memory_bytes = std::uint64_t{16} << 20U;
  EXPECT_TRUE(is_ok(run_warm(job)));
}

TEST_P(Threads, OneTooManyIsAClearError) {
  const RunResult result = run(threaded_job("start(9)\nthreading.Thread(target=int).start()"));
  EXPECT_TRUE(ended(result, RunStatus::kError, "parallelism"));
  EXPECT_THAT(error_of(result).message, testing::HasSubstr("the sandbox's 5"));
}

TEST_P(Threads, MustShareTheDescriptorsAndTheirLimit) {
  // CLONE_VM, CLONE_SIGHAND and CLONE_THREAD alone.
  EXPECT_TRUE(is_ok(run(threaded_job(R"(
import ctypes, errno
libc = ctypes.CDLL(None, use_errno=True)
stack = ctypes.create_string_buffer(1 << 16)
top = ctypes.c_void_p(ctypes.addressof(stack) + len(stack))
assert libc.clone(libc.getpid, top, 0x10900, None) == -1 and ctypes.get_errno() == errno.ENOSYS
)"))));
}

TEST_P(Threads, AreConfinedLikeTheFirst) {
  const Scratch scratch;
  const std::string token = scratch.write("token", "token");
  const auto in_thread = [&](const std::string& call, const ProcessOptions& options) {
    return run(threaded_job("from concurrent.futures import ThreadPoolExecutor\nimport _socket\n"
                            "ThreadPoolExecutor().submit(" +
                            call + ").result()"),
               options);
  };
  for (const ProcessOptions& options : {ProcessOptions{}, ProcessOptions{.namespaces = false}}) {
    EXPECT_THAT(error_of(in_thread("open, '" + token + "'", options)).type,
                testing::AnyOf("FileNotFoundError", "PermissionError"));
    EXPECT_TRUE(ended(in_thread("_socket.socket", options), RunStatus::kViolation, "system-call"));
    EXPECT_TRUE(ended(in_thread("os.fork", options), RunStatus::kViolation, "system-call"));
  }
}

TEST_P(Threads, OneThatALibraryStartsAsItLoadsIsConfinedAndCounted) {
  const Scratch packages;
  runtime_.module_path.push_back(packages.path());
  packages.write("eager.py", R"(import threading, _socket
go = threading.Event()
worker = threading.Thread(target=lambda: go.wait() and _socket.socket())
worker.start()
)");
  Job job = threaded_job("import eager\nprint(start(9))\neager.go.set()\neager.worker.join()");
  job.modules = {"eager"};
  std::filesystem::permissions(packages.path(), std::filesystem::perms{0755});
  as_each_user([&] {
    const RunResult result = run(job, {.notification = geteuid() == 0});
    EXPECT_TRUE(ended(result, RunStatus::kViolation, "system-call"));
    EXPECT_EQ(result.standard_output.text, "3\n");
  });
  // The parent may have none, and leaves such a library to its children.
  job.preload = job.modules;
  EXPECT_EQ(run_warm(job).standard_output.text, "3\n");
}

TEST_P(Threads, SpendTheRunsTimeAndMemory) {
  Job spinning = threaded_job("start(2, lambda: sum(range(10**12)))\ntime.sleep(100)");
  spinning.limits.cpu = std::chrono::seconds(1);
  EXPECT_TRUE(ended(run(spinning), RunStatus::kTimeout, "cpu-time"));

  Job large = threaded_job("threading.stack_size(16 << 20)\nassert start(9) == 3", 64);
  large.limits.memory_bytes = std::uint64_t{56} << 20U;
  EXPECT_TRUE(is_ok(run(large)));
}

TEST_P(Threads, AreAwaitedUnlessTheyAreDaemonsAndEndWithTheRun) {
  const Job job = threaded_job(R"(
import sys
def chatter():
    while True:
        print("x" * 9000, file=sys.stderr)
start(2, chatter)
threading.Timer(0.2, print, ["late"]).start()
)");
  in_own_process([&] {
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    const RunResult result = run(job, {.namespaces = false});
    EXPECT_TRUE(is_ok(result));
    EXPECT_EQ(result.standard_output.text, "late\n");
    EXPECT_FALSE(has_children());
  });
}

TEST_P(Threads, StandStillBetweenCellsAndNeverSpeakOutOfTurn) {
  Job job = threaded_job(R"(
moments = []
def work():
    while True:
        moments.append(time.monotonic())
        print("busy")
        echo(1)
start(2, work)
while not moments: time.sleep(0.001)
)");
  const std::vector<HostFunction> functions = {
      {"echo", [](const auto&, const auto&) { return HostReply::json("1"); }}};
  job.functions = functions;
  job.limits.calls.calls = UINT64_MAX;
  job.is_cell = true;
  ProcessBackend backend(runtime_, {.guard = false});
  const auto session = backend.open_session(job, {}).value();
  for (int cell = 0; cell < 20; ++cell) {
    ASSERT_TRUE(is_ok(session->run(job, {}).result));
    job.source = "assert echo(2) == 1";
  }
  const auto now = [] { return std::chrono::duration<double>(Clock::now().time_since_epoch()); };
  const double from = now().count();
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  job.source = fmt::format(
      "assert not any({} < it < {} for it in moments[:])\nassert all(it.is_alive() for it in "
      "started)",
      from, now().count());
  EXPECT_TRUE(is_ok(session->run(job, {}).result));
}

ON_EVERY_RUNTIME(Threads);

}  // namespace
}  // namespace snipgate::executor
