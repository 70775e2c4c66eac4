// serve_runs PROFILE PYTHON THREADS [IMAGE]
// A long-lived host program: checks and runs the snippets on its standard input, several at a time,
// through one Validator and one Runner. With an image it runs them in containers.
//
//   request  ID WALL_MS MEMORY_MIB CANCEL_MS SIZE \n SOURCE      0 leaves a setting out
//   reply    ID STATUS TYPE MILLISECONDS PROTECTIONS SIZE \n CSV or message
//
// An empty source warms the whole pool up, and gives the KiB of heap that are in use.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>

#include <iostream>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "snipgate/render.h"
#include "snipgate/runner.h"

namespace snipgate {
namespace {

using std::chrono::milliseconds;

struct Task {
  std::uint64_t id = 0;
  std::uint64_t wall_ms = 0;
  std::uint64_t memory_mib = 0;
  std::uint64_t cancel_ms = 0;
  std::string source;
};

std::optional<Task> next_task() {
  static std::mutex input;
  const std::lock_guard lock(input);
  Task task;
  std::streamsize size = 0;
  std::cin >> task.id >> task.wall_ms >> task.memory_mib >> task.cancel_ms >> size;
  task.source.resize(size);
  return std::cin.ignore().read(task.source.data(), size) ? std::optional(task) : std::nullopt;
}

RunResult check_and_run(const Validator& validator, const Runner& runner, const Task& task) {
  const Report report = validator.check(task.source);
  if (!report.approved) {
    const Finding& first = report.findings.front();
    return {RunStatus::kDenied, {}, RunError{first.rule, first.line, first.message}};
  }
  RunRequest request;
  if (task.wall_ms > 0) {
    request.wall_time = milliseconds(task.wall_ms);
  }
  if (task.memory_mib > 0) {
    request.memory_bytes = task.memory_mib << 20U;
  }
  std::stop_source cancel;
  std::jthread timer;
  if (task.cancel_ms > 0) {
    timer = std::jthread([&] {
      std::this_thread::sleep_for(milliseconds(task.cancel_ms));
      cancel.request_stop();
    });
  }
  return runner.run_with(*report.approved, request, cancel.get_token());
}

void serve(const Validator& validator, const Runner& runner, std::size_t threads) {
  while (const std::optional<Task> task = next_task()) {
    const auto started = std::chrono::steady_clock::now();
    RunResult result{RunStatus::kOk};
    if (!task->source.empty()) {
      result = check_and_run(validator, runner, *task);
    } else {
      result.error = runner.warm_up(validator, threads);
      result.status = result.error ? RunStatus::kUnavailable : RunStatus::kOk;
    }
    const std::chrono::duration<double, std::milli> took =
        std::chrono::steady_clock::now() - started;
    std::string text =
        result.error ? result.error->message : result.table.value_or(ResultTable()).csv();
    if (task->source.empty() && !result.error) {
      // Each thread's arena keeps what it has freed, which would look like growth.
      malloc_trim(0);
      const auto heap = mallinfo2();
      text = std::to_string((heap.uordblks + heap.hblkhd) >> 10U);
    }
    // One call, so that replies do not mingle.
    fmt::print("{} {} {} {} {} {}\n{}", task->id, status_name(result.status),
               result.error ? result.error->type : "", took.count(),
               fmt::join(result.protections, ","), text.size(), text);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace snipgate

int main(int count, char** words) try {
  if (count < 4 || count > 5) {
    throw std::runtime_error("usage: serve_runs PROFILE PYTHON THREADS [IMAGE]");
  }
  const auto loaded = snipgate::Validator::from_profile(words[1]);
  if (const auto* error = std::get_if<snipgate::Error>(&loaded)) {
    throw std::runtime_error(error->message);
  }
  snipgate::RunnerOptions options{.python = words[2], .pool_size = std::stoul(words[3])};
  if (count == 5) {
    options.backend = snipgate::BackendKind::kContainer;
    options.image = words[4];
  }
  const snipgate::Runner runner(options);
  std::cin.tie(nullptr);
  std::vector<std::jthread> threads(options.pool_size);
  for (std::jthread& thread : threads) {
    thread = std::jthread(
        [&] { snipgate::serve(std::get<snipgate::Validator>(loaded), runner, options.pool_size); });
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "serve_runs: %s\n", error.what());
  return 2;
}
