// A session on a worker, under a random name. The host keeps its own history of the cells, so it
// must know what became of each: where it cannot, the state counts as lost.
#include "base/random_name.h"
#include "base/sleep.h"
#include "executor/backends/remote/remote_backend.h"
#include "executor/backends/remote/response.h"
#include "executor/errors.h"

namespace snipgate::executor {

class RemoteBackend::WorkerSession : public BackendSession {
 public:
  explicit WorkerSession(const RemoteBackend& backend) : backend_(backend) {}
  WorkerSession(const WorkerSession&) = delete;
  WorkerSession& operator=(const WorkerSession&) = delete;

  // If the worker cannot be told, the session expires there.
  ~WorkerSession() override {
    constexpr int kAttempts = 3;
    constexpr std::chrono::seconds kTimeout(5);
    constexpr long kHttpBusy = 429;
    for (int attempt = 0; may_be_open_ && attempt < kAttempts; ++attempt) {
      sleep_unless_stopped(std::chrono::milliseconds(100 * attempt), {});
      const auto response = send_request(backend_.address_,
                                         {.route = "/v1/sessions/" + next_.session,
                                          .deadline = deadline_in(kTimeout),
                                          .is_delete = true},
                                         {});
      may_be_open_ = response && response->status == kHttpBusy;
    }
  }

  CellOutcome run(const Job& job, const std::stop_token& stop) override {
    const Clock::time_point started = Clock::now();
    may_be_open_ = true;
    CellOutcome outcome = outcome_of(backend_.submit(job, &next_, stop), job);
    finish_result(outcome.result, job, started);
    return outcome;
  }

 private:
  static CellOutcome unknown(RunResult result) {
    result.state_lost = true;
    return {.result = std::move(result), .began = true};
  }

  CellOutcome outcome_of(const Submission& sent, const Job& job) {
    if (!sent.answer) {
      RunResult result = sent.answer.error();
      result.state_lost = sent.may_have_run || sent.refusal == Refusal::kUnexpectedCell;
      // Inputs that the worker will never take must not wait for the next cell.
      return {.result = std::move(result),
              .began = sent.may_have_run,
              .inputs_failed = sent.refusal == Refusal::kContent};
    }
    auto cell = read_cell_response(*sent.answer, job);
    if (!cell) {
      return unknown(cell.error());
    }
    RunResult& result = cell->result;
    if (cell->number ? *cell->number != next_.number : result.status == RunStatus::kOk) {
      return unknown(failure(ErrorCode::kWorkerAnswer, "it is not that of this cell"));
    }
    next_.number += cell->number ? 1 : 0;
    const bool was_turned_away = result.status == RunStatus::kDenied ||
                                 (result.status == RunStatus::kUnavailable && !result.state_lost) ||
                                 (result.error && result.error->type == kBadInput);
    return {.result = std::move(result), .began = cell->number && !was_turned_away};
  }

  const RemoteBackend& backend_;
  CellPlace next_{random_name(16)};
  bool may_be_open_ = false;
};

// The worker opens it with the first cell.
OpenedSession RemoteBackend::open_session(const Job& job, const std::stop_token& stop) {
  if (auto error = error_from_worker(job, kSessionRevision, stop)) {
    return tl::unexpected(*std::move(error));
  }
  return std::make_unique<WorkerSession>(*this);
}

}  // namespace snipgate::executor
