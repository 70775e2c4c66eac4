#include "executor/backends/remote/remote_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "base/random_name.h"
#include "base/sleep.h"
#include "executor/backends/remote/response.h"
#include "executor/errors.h"

namespace snipgate::executor {
namespace {

using std::chrono::milliseconds;

constexpr long kHttpOk = 200;
constexpr long kHttpAccepted = 202;
constexpr long kHttpBadGateway = 502;
// On top of a run's own limit, for its wait in the queue and its interpreter's start.
constexpr milliseconds kQueueTime{90'000};
constexpr milliseconds kMaxQueueTime{900'000};
constexpr milliseconds kQueryTimeout{10'000};

bool is_temporary(long status) { return status == 429 || (status >= 502 && status <= 504); }

RunResult error_for_response(const WorkerResponse& response, std::uint64_t revision) {
  const std::string text = read_error_message(response.body);
  const std::string message = text.empty() ? fmt::format("HTTP status {}", response.status) : text;
  if (response.revision >= revision) {
    return failure(ErrorCode::kWorkerRefused, message);
  }
  if (response.revision >= kRunRevision) {
    return failure(ErrorCode::kWorkerTooOld, "it has no sessions");
  }
  // Without the header, these statuses come from a router in front of the workers.
  if (is_temporary(response.status) || response.status == 413) {
    return failure(
        response.status == 413 ? ErrorCode::kWorkerRefused : ErrorCode::kWorkerUnreachable,
        message);
  }
  return failure(ErrorCode::kWorkerTooOld, fmt::format("it gave HTTP status {}, without `{}: {}`",
                                                       response.status, kApiHeader, revision));
}

}  // namespace

void RemoteBackend::finish_result(RunResult& result, const Job& job, Clock::time_point started) {
  const auto taken = milliseconds_since(started);
  result.timings.start_ms = taken - std::min(taken, result.timings.run_ms);
  for (const auto& [stream, printed] : {std::pair{OutputStream::kStdout, &result.standard_output},
                                        {OutputStream::kStderr, &result.standard_error}}) {
    if (job.on_output && !printed->text.empty()) {
      job.on_output(stream, printed->text);
    }
  }
}

tl::expected<WorkerResponse, RunResult> RemoteBackend::send_with_retries(
    WorkerRequest request, milliseconds timeout, Delivery& delivery,
    const std::stop_token& stop) const {
  constexpr milliseconds kFirstPause{50};
  constexpr milliseconds kMaxPause{2000};
  constexpr milliseconds kLongAttempt{1000};
  std::minstd_rand jitter(std::random_device{}());
  const Clock::time_point final_deadline = deadline_in(timeout + kMaxQueueTime);
  Clock::time_point retry_deadline = deadline_in(patience_);
  for (milliseconds pause = kFirstPause;; pause = std::min(2 * pause, kMaxPause)) {
    const Clock::time_point began = Clock::now();
    request.deadline = deadline_in(timeout);
    auto response = send_request(address_, request, stop);
    if (response && response->revision >= delivery.revision &&
        (response->status == kHttpOk || response->status == kHttpAccepted)) {
      return *std::move(response);
    }
    // A worker's own 502 is for a request that it has passed on to another.
    const bool is_lost = response ? (response->revision == 0 && response->status >= 500) ||
                                        response->status == kHttpBadGateway
                                  : response.error().was_sent;
    delivery.may_have_arrived = delivery.may_have_arrived || is_lost;
    // Time that the worker spent on the request does not count as time in which it was unreachable.
    if ((response || is_lost) && Clock::now() - began > kLongAttempt) {
      retry_deadline = std::min(deadline_in(patience_), final_deadline);
      pause = kFirstPause;
    }
    const milliseconds wait = (response ? response->retry_after : milliseconds(0)) + pause / 2 +
                              milliseconds(jitter() % (pause.count() / 2));
    const bool will_retry =
        (response ? is_temporary(response->status) : response.error().is_temporary) &&
        deadline_in(wait) < retry_deadline && (delivery.is_idempotent || !is_lost);
    if (will_retry) {
      sleep_unless_stopped(wait, stop);
    }
    if (stop.stop_requested()) {
      return tl::unexpected(failure(ErrorCode::kCancelled));
    }
    if (!will_retry) {
      if (response && (response->status == 400 || response->status == 413)) {
        delivery.refusal = Refusal::kContent;
      } else if (response && is_unexpected_cell(response->body)) {
        delivery.refusal = Refusal::kUnexpectedCell;
      }
      return tl::unexpected(response
                                ? error_for_response(*response, delivery.revision)
                                : failure(ErrorCode::kWorkerUnreachable, response.error().message));
    }
  }
}

// Returns when the job is no longer held, or is unknown. Sending the request again tells which.
void RemoteBackend::wait_for_approval(const std::string& job_id,
                                      const std::stop_token& stop) const {
  constexpr milliseconds kPollInterval{500};
  for (bool held = true; held;) {
    sleep_unless_stopped(kPollInterval, stop);
    const auto state = send_request(
        address_, {.route = "/v1/jobs/" + job_id, .deadline = deadline_in(kQueryTimeout)}, stop);
    held = state && state->status == kHttpOk && is_held(state->body);
  }
}

// A worker runs each job id once, but a router may pass a retry to another worker. So a snippet
// that can use the network is sent again only if the worker knows its id.
RemoteBackend::Submission RemoteBackend::send_and_wait(const Job& job, const std::string& job_id,
                                                       const std::string& body, bool is_cell,
                                                       const std::stop_token& stop) const {
  constexpr int kMaxLosses = 10;
  const std::uint64_t max_response_bytes = most_response_bytes(job.limits);
  const auto is_known = [&] {
    Delivery query;
    return send_with_retries(
               {.route = "/v1/jobs/" + job_id, .max_response_bytes = max_response_bytes},
               kQueryTimeout, query, stop)
        .has_value();
  };
  bool may_be_on_worker = false;
  for (int losses = 0;;) {
    Delivery delivery{.revision = is_cell ? kSessionRevision : kRunRevision,
                      .is_idempotent = !job.network};
    auto response = send_with_retries({"/v1/run", body, max_response_bytes},
                                      job.limits.wall + kQueueTime, delivery, stop);
    may_be_on_worker = may_be_on_worker || delivery.may_have_arrived || response.has_value();
    if (response && response->status == kHttpOk) {
      return {std::move(response->body)};
    }
    if (response) {
      wait_for_approval(job_id, stop);
    } else if (delivery.is_idempotent || !delivery.may_have_arrived || ++losses > kMaxLosses ||
               !is_known()) {
      RunResult result = stop.stop_requested() ? failure(ErrorCode::kCancelled) : response.error();
      if (may_be_on_worker) {
        // Only its answer tells what a cancelled cell has left of the session.
        if (auto answer = cancel(job_id, max_response_bytes); answer && is_cell) {
          return {*std::move(answer)};
        }
        result.notices.push_back(
            fmt::format("On the worker it is the job `{}`, which may have run.", job_id));
      }
      return {tl::unexpected(std::move(result)), may_be_on_worker, delivery.refusal};
    }
  }
}

std::optional<std::string> RemoteBackend::cancel(const std::string& job_id,
                                                 std::uint64_t max_response_bytes) const {
  // The job may not have reached the worker's queue yet, so 404 is retried.
  constexpr int kAttempts = 4;
  constexpr milliseconds kCancelTimeout{5000};
  for (int attempt = 1; attempt <= kAttempts; ++attempt) {
    const auto response = send_request(address_,
                                       {.route = "/v1/jobs/" + job_id + "/cancel",
                                        .body = "",
                                        .max_response_bytes = max_response_bytes,
                                        .deadline = deadline_in(kCancelTimeout)},
                                       {});
    if (!response || response->revision == 0 ||
        (response->status != 404 && !is_temporary(response->status))) {
      return response && response->status == kHttpOk ? answer_of_job(response->body) : std::nullopt;
    }
    sleep_unless_stopped(milliseconds(attempt < kAttempts ? 100 * attempt : 0), {});
  }
  return std::nullopt;
}

RemoteBackend::Submission RemoteBackend::submit(const Job& job, const CellPlace* cell,
                                                const std::stop_token& stop) const {
  if (stop.stop_requested()) {
    return {tl::unexpected(failure(ErrorCode::kCancelled))};
  }
  if (auto error = error_in_address(address_)) {
    return {tl::unexpected(*std::move(error))};
  }
  const std::string job_id = random_name(16);
  const auto body = run_request_body(job, job_id, cell);
  return body ? send_and_wait(job, job_id, *body, cell != nullptr, stop) : Submission{body};
}

RunResult RemoteBackend::run(const Job& job, const std::stop_token& stop) {
  const Clock::time_point started = Clock::now();
  const auto answer = submit(job, nullptr, stop).answer;
  RunResult result = answer ? read_response(*answer, job) : answer.error();
  finish_result(result, job, started);
  return result;
}

std::optional<RunResult> RemoteBackend::warm_up(const Job& job, std::size_t /*count*/,
                                                const std::stop_token& stop) {
  return error_from_worker(job, kRunRevision, stop);
}

std::optional<RunResult> RemoteBackend::error_from_worker(const Job& job, std::uint64_t revision,
                                                          const std::stop_token& stop) const {
  if (auto error = error_in_address(address_)) {
    return error;
  }
  const std::string body =
      nlohmann::json{{"source", ""}, {"policy_digest", job.policy_digest}}.dump();
  Delivery delivery{.revision = revision};
  const auto response = send_with_retries({"/v1/check", body}, kQueryTimeout, delivery, stop);
  return response ? std::nullopt : std::optional(response.error());
}

}  // namespace snipgate::executor
