// The backend that sends a snippet to a worker, which checks it again and runs it.
// See docs/reference/backends.md.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>

#include "executor/backend.h"
#include "executor/backends/remote/client.h"
#include "executor/backends/remote/request_body.h"
#include "executor/backends/remote/revision.h"

namespace snipgate::executor {

class RemoteBackend : public Backend {
 public:
  // A request is retried for up to `patience` while the worker is busy or unreachable.
  RemoteBackend(WorkerAddress address, std::chrono::milliseconds patience)
      : address_(std::move(address)), patience_(patience) {}

  RunResult run(const Job& job, const std::stop_token& stop) override;
  OpenedSession open_session(const Job& job, const std::stop_token& stop) override;
  // Asks whether the worker accepts the job's policy from this caller.
  std::optional<RunResult> warm_up(const Job& job, std::size_t count,
                                   const std::stop_token& stop) override;

 private:
  class WorkerSession;

  // Why a request was turned away, where a session must know.
  enum class Refusal : std::uint8_t { kOther, kUnexpectedCell, kContent };

  struct Delivery {
    // What the worker needs for the request.
    std::uint64_t revision = kRunRevision;
    // If false, the request is not retried once it may have arrived.
    bool is_idempotent = true;
    // Whether an attempt was sent, and no worker responded to it.
    bool may_have_arrived = false;
    Refusal refusal = Refusal::kOther;
  };

  struct Submission {
    // The run document.
    tl::expected<std::string, RunResult> answer;
    // These two are for a job without an answer.
    bool may_have_run = false;
    Refusal refusal = Refusal::kOther;
  };

  // Sets the time of the start, and gives the printed text to the job's listener.
  static void finish_result(RunResult& result, const Job& job, Clock::time_point started);

  // Succeeds only with a worker's status 200 or 202. `timeout` is for each attempt.
  tl::expected<WorkerResponse, RunResult> send_with_retries(WorkerRequest request,
                                                            std::chrono::milliseconds timeout,
                                                            Delivery& delivery,
                                                            const std::stop_token& stop) const;
  // `cell` is null for a one-off run.
  Submission submit(const Job& job, const CellPlace* cell, const std::stop_token& stop) const;
  Submission send_and_wait(const Job& job, const std::string& job_id, const std::string& body,
                           bool is_cell, const std::stop_token& stop) const;
  void wait_for_approval(const std::string& job_id, const std::stop_token& stop) const;
  // Gives the job's answer, if the worker has one.
  std::optional<std::string> cancel(const std::string& job_id,
                                    std::uint64_t max_response_bytes) const;
  std::optional<RunResult> error_from_worker(const Job& job, std::uint64_t revision,
                                             const std::stop_token& stop) const;

  WorkerAddress address_;
  std::chrono::milliseconds patience_;
};

}  // namespace snipgate::executor
