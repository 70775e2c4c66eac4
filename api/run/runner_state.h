// What a Runner's copies and sessions share, and the steps that a run and a cell have in common.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <optional>
#include <stop_token>

#include "analyzer/policy/policy.h"
#include "api/run/backends.h"
#include "snipgate/runner.h"

namespace snipgate {

struct Runner::State {
  explicit State(const RunnerOptions& given)
      : select_backend(backend_selector(given)), options(given) {}

  BackendSelector select_backend;
  RunnerOptions options;
  // Those that have an interpreter.
  mutable std::atomic<std::size_t> sessions = 0;
};

// The result for a run that the policy holds for an approver, where there is none.
std::optional<RunResult> missing_approval(const Policy& policy, const RunRequest& request,
                                          const RunnerOptions& options);

// Has the policy's patterns and the judge look at the table.
void guard_table(RunResult& result, const Policy& policy, const RunnerOptions& options,
                 const std::stop_token& stop);

class CallTimer {
 public:
  void stamp(RunTimings& timings) const {
    timings.started = started_;
    timings.finished = std::chrono::system_clock::now();
    timings.total_ms = Milliseconds(std::chrono::steady_clock::now() - began_).count();
  }

 private:
  std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace snipgate
