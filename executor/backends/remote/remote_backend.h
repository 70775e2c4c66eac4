// Has a worker check a snippet again and run it. See docs/backends.md.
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
  // A request is sent again for up to `patience` while the worker is busy or out of reach.
  RemoteBackend(WorkerAddress address, std::chrono::milliseconds patience)
      : address_(std::move(address)), patience_(patience) {}

  RunResult run(const Job& job, const std::stop_token& stop) override;
  // Asks whether the worker would take the job's policy from this caller.
  std::optional<RunResult> warm_up(const Job& job, std::size_t count,
                                   const std::stop_token& stop) override;

 private:
  struct Errand;

  // Gives only a worker's 200 or 202. Each try may take `span`.
  tl::expected<WorkerReply, RunResult> insist(WorkerQuestion question,
                                              std::chrono::milliseconds span, Errand& errand,
                                              const std::stop_token& stop) const;
  RunResult follow(const Job& job, const std::string& job_id, const std::string& order,
                   const std::stop_token& stop) const;
  void await_approver(const std::string& job_id, const std::stop_token& stop) const;
  void cancel(const std::string& job_id) const;

  WorkerAddress address_;
  std::chrono::milliseconds patience_;
};

}  // namespace snipgate::executor
