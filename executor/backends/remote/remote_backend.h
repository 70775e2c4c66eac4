// The backend that sends a snippet to a worker, which checks it again and runs it.
// See docs/reference/backends.md.
#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>

#include "executor/backend.h"
#include "executor/backends/remote/client.h"

namespace snipgate::executor {

class RemoteBackend : public Backend {
 public:
  // A request is retried for up to `patience` while the worker is busy or unreachable.
  RemoteBackend(WorkerAddress address, std::chrono::milliseconds patience)
      : address_(std::move(address)), patience_(patience) {}

  RunResult run(const Job& job, const std::stop_token& stop) override;
  // Asks whether the worker accepts the job's policy from this caller.
  std::optional<RunResult> warm_up(const Job& job, std::size_t count,
                                   const std::stop_token& stop) override;

 private:
  struct Delivery;

  // Succeeds only with a worker's status 200 or 202. `timeout` is for each attempt.
  tl::expected<WorkerResponse, RunResult> send_with_retries(WorkerRequest request,
                                                            std::chrono::milliseconds timeout,
                                                            Delivery& delivery,
                                                            const std::stop_token& stop) const;
  RunResult submit_and_wait(const Job& job, const std::string& job_id, const std::string& body,
                            const std::stop_token& stop) const;
  void wait_for_approval(const std::string& job_id, const std::stop_token& stop) const;
  void cancel(const std::string& job_id) const;

  WorkerAddress address_;
  std::chrono::milliseconds patience_;
};

}  // namespace snipgate::executor
