#include "executor/backends/remote/remote_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>

#include "base/random_name.h"
#include "executor/backends/remote/request_body.h"
#include "executor/backends/remote/response.h"
#include "executor/backends/remote/revision.h"
#include "executor/errors.h"

namespace snipgate::executor {
namespace {

using std::chrono::milliseconds;

constexpr long kAnswered = 200;
constexpr long kPending = 202;
// On top of a run's own limit, for its wait in the queue and its interpreter's start.
constexpr milliseconds kQueueTime{90'000};
constexpr milliseconds kLongestQueueTime{900'000};
constexpr milliseconds kShortQuestionTime{10'000};

void rest_for(milliseconds span, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, span, [] { return false; });
}

bool may_pass(long status) { return status == 429 || (status >= 502 && status <= 504); }

RunResult unusable(const WorkerReply& reply) {
  const std::string words = read_refusal(reply.body);
  const std::string cause = words.empty() ? fmt::format("HTTP status {}", reply.status) : words;
  if (reply.revision >= kApiRevision) {
    return failure(ErrorCode::kWorkerRefused, cause);
  }
  // A router in front of the workers speaks for itself.
  if (may_pass(reply.status) || reply.status == 413) {
    return failure(reply.status == 413 ? ErrorCode::kWorkerRefused : ErrorCode::kWorkerUnreachable,
                   cause);
  }
  return failure(ErrorCode::kWorkerTooOld, fmt::format("it gave HTTP status {}, without `{}: {}`",
                                                       reply.status, kApiHeader, kApiRevision));
}

}  // namespace

struct RemoteBackend::Errand {
  // Otherwise it is not sent again once it may have arrived.
  bool is_repeatable = true;
  // Whether a try went out, and no worker answered it.
  bool may_have_arrived = false;
};

tl::expected<WorkerReply, RunResult> RemoteBackend::insist(WorkerQuestion question,
                                                           milliseconds span, Errand& errand,
                                                           const std::stop_token& stop) const {
  constexpr milliseconds kFirstPause{50};
  constexpr milliseconds kLongestPause{2000};
  constexpr milliseconds kLongTry{1000};
  std::minstd_rand jitter(std::random_device{}());
  const Clock::time_point very_last_chance = deadline_in(span + kLongestQueueTime);
  Clock::time_point last_chance = deadline_in(patience_);
  for (milliseconds pause = kFirstPause;; pause = std::min(2 * pause, kLongestPause)) {
    const Clock::time_point began = Clock::now();
    question.deadline = deadline_in(span);
    auto reply = ask_worker(address_, question, stop);
    if (reply && reply->revision >= kApiRevision &&
        (reply->status == kAnswered || reply->status == kPending)) {
      return *std::move(reply);
    }
    const bool is_lost =
        reply ? reply->revision == 0 && reply->status >= 500 : reply.error().was_sent;
    errand.may_have_arrived = errand.may_have_arrived || is_lost;
    // The time that a worker spent on the request is not time for which it was out of reach.
    if ((reply || is_lost) && Clock::now() - began > kLongTry) {
      last_chance = std::min(deadline_in(patience_), very_last_chance);
      pause = kFirstPause;
    }
    const milliseconds wait = (reply ? reply->retry_after : milliseconds(0)) + pause / 2 +
                              milliseconds(jitter() % (pause.count() / 2));
    const bool again = (reply ? may_pass(reply->status) : reply.error().may_pass) &&
                       deadline_in(wait) < last_chance && (errand.is_repeatable || !is_lost);
    if (again) {
      rest_for(wait, stop);
    }
    if (stop.stop_requested()) {
      return tl::unexpected(failure(ErrorCode::kCancelled));
    }
    if (!again) {
      return tl::unexpected(reply ? unusable(*reply)
                                  : failure(ErrorCode::kWorkerUnreachable, reply.error().cause));
    }
  }
}

// Any other state, also a worker that has forgotten the job, is for the order to find out.
void RemoteBackend::await_approver(const std::string& job_id, const std::stop_token& stop) const {
  constexpr milliseconds kAskingPeriod{500};
  for (bool held = true; held;) {
    rest_for(kAskingPeriod, stop);
    const auto state = ask_worker(
        address_, {.route = "/v1/jobs/" + job_id, .deadline = deadline_in(kShortQuestionTime)},
        stop);
    held = state && state->status == kAnswered && is_held(state->body);
  }
}

// A worker runs a job's id once. But a router may pass a second try to another worker, which
// matters for a snippet that can send requests: that one goes again only to a worker that knows it.
RunResult RemoteBackend::follow(const Job& job, const std::string& job_id, const std::string& order,
                                const std::stop_token& stop) const {
  constexpr int kMostLosses = 10;
  const std::uint64_t most_bytes = most_answer_bytes(job.limits);
  const auto is_known = [&] {
    Errand enquiry;
    return insist({.route = "/v1/jobs/" + job_id, .most_bytes = most_bytes}, kShortQuestionTime,
                  enquiry, stop)
        .has_value();
  };
  bool may_be_there = false;
  for (int losses = 0;;) {
    Errand errand{.is_repeatable = !job.network};
    auto reply = insist({"/v1/run", order, most_bytes}, job.limits.wall + kQueueTime, errand, stop);
    may_be_there = may_be_there || errand.may_have_arrived || reply.has_value();
    if (reply && reply->status == kAnswered) {
      return read_answer(reply->body, job);
    }
    if (reply) {
      await_approver(job_id, stop);
    } else if (errand.is_repeatable || !errand.may_have_arrived || ++losses > kMostLosses ||
               !is_known()) {
      RunResult outcome = stop.stop_requested() ? failure(ErrorCode::kCancelled) : reply.error();
      if (may_be_there) {
        cancel(job_id);
        outcome.notices.push_back(
            fmt::format("On the worker it is the job `{}`, which may have run.", job_id));
      }
      return outcome;
    }
  }
}

void RemoteBackend::cancel(const std::string& job_id) const {
  // The order may still be on its way into the worker's queue.
  constexpr int kTries = 4;
  constexpr milliseconds kCancellingTime{5000};
  for (int attempt = 1; attempt <= kTries; ++attempt) {
    const auto reply = ask_worker(address_,
                                  {.route = "/v1/jobs/" + job_id + "/cancel",
                                   .body = "",
                                   .deadline = deadline_in(kCancellingTime)},
                                  {});
    if (!reply || reply->revision == 0 || (reply->status != 404 && !may_pass(reply->status))) {
      return;
    }
    rest_for(milliseconds(attempt < kTries ? 100 * attempt : 0), {});
  }
}

RunResult RemoteBackend::run(const Job& job, const std::stop_token& stop) {
  const Clock::time_point started = Clock::now();
  if (stop.stop_requested()) {
    return failure(ErrorCode::kCancelled);
  }
  if (auto fault = fault_in_address(address_)) {
    return *std::move(fault);
  }
  const std::string job_id = random_name(16);
  const auto order = order_text(job, job_id);
  RunResult outcome = order ? follow(job, job_id, *order, stop) : order.error();
  const auto taken = milliseconds_since(started);
  outcome.timings.start_ms = taken - std::min(taken, outcome.timings.run_ms);
  return outcome;
}

std::optional<RunResult> RemoteBackend::warm_up(const Job& job, std::size_t /*count*/,
                                                const std::stop_token& stop) {
  if (auto fault = fault_in_address(address_)) {
    return fault;
  }
  const std::string body =
      fmt::format(R"({{"source":"","policy_digest":"{}"}})", job.policy_digest);
  Errand errand;
  const auto reply = insist({"/v1/check", body}, kShortQuestionTime, errand, stop);
  return reply ? std::nullopt : std::optional(reply.error());
}

}  // namespace snipgate::executor
