// The interface of a backend: one way of running a snippet. api/run/backends.cpp lists them.
#pragma once

#include <cstddef>
#include <optional>
#include <stop_token>

#include "executor/job.h"
#include "snipgate/run.h"

namespace snipgate::executor {

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  // Returns when no process or file of the run is left. Safe to call from several threads.
  virtual RunResult run(const Job& job, const std::stop_token& stop) = 0;
  // Gets ready for this many jobs like `job` at a time, if the backend keeps anything between runs.
  // Gives what went wrong.
  virtual std::optional<RunResult> warm_up(const Job& /*job*/, std::size_t /*count*/,
                                           const std::stop_token& /*stop*/) {
    return std::nullopt;
  }
};

}  // namespace snipgate::executor
