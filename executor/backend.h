// The interface of a backend: one way of running a snippet. api/run/backends.cpp lists them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stop_token>
#include <tl/expected.hpp>

#include "executor/job.h"
#include "snipgate/run.h"

namespace snipgate::executor {

struct CellOutcome {
  // With `state_lost`, the session can run no further cell.
  RunResult result;
  // False only if it is certain that none of the cell ran, and that none of its inputs was bound.
  // With `state_lost` that means the state was gone already, and the cell may go to a new session.
  bool began = true;
  // The cell ended while its inputs were being read.
  bool inputs_failed = false;
};

// One child that outlives its cells. For one thread at a time. Destroying it ends the child, and
// returns when no process or file of it is left. It must not outlive its backend.
class BackendSession {
 public:
  BackendSession() = default;
  BackendSession(const BackendSession&) = delete;
  BackendSession& operator=(const BackendSession&) = delete;
  virtual ~BackendSession() = default;

  // The job has the policy, the memory limit and the tenant with which the session was opened.
  virtual CellOutcome run(const Job& job, const std::stop_token& stop) = 0;
};

using OpenedSession = tl::expected<std::unique_ptr<BackendSession>, RunResult>;

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  // Returns when no process or file of the run is left. Safe to call from several threads.
  virtual RunResult run(const Job& job, const std::stop_token& stop) = 0;
  // For cells like `job`, whose source and inputs are not used. Its files come again with the
  // first cell.
  virtual OpenedSession open_session(const Job& job, const std::stop_token& stop) = 0;
  // Gets ready for this many jobs like `job` at a time, if the backend keeps anything between runs.
  // Gives what went wrong.
  virtual std::optional<RunResult> warm_up(const Job& /*job*/, std::size_t /*count*/,
                                           const std::stop_token& /*stop*/) {
    return std::nullopt;
  }
};

}  // namespace snipgate::executor
