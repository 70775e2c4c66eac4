#include "worker/http/forwarder.h"

#include <fmt/format.h>

#include "base/sleep.h"
#include "executor/backends/remote/client.h"
#include "executor/backends/remote/revision.h"

namespace snipgate::worker {
namespace {

constexpr long kHttpUnauthorized = 401;

Response unreachable_owner(std::string_view cause) {
  return ApiError{
      ApiErrorCode::kWorkerUnreachable,
      fmt::format("The worker that has this session or job gave no answer: {}.", cause)};
}

Response relayed(executor::WorkerResponse answer) {
  Response response = relayed_response(static_cast<int>(answer.status), std::move(answer.body));
  if (answer.retry_after.count() > 0) {
    response.retry_after = answer.retry_after;
  }
  return with_job_id(answer.job_id, std::move(response));
}

}  // namespace

// Sending again is safe: a run has an id by now, and the other requests change nothing twice.
std::optional<Response> Forwarder::send(const Peer& owner, const ForwardedRequest& request,
                                        const std::stop_token& closing) {
  const std::stop_token term = lease_.term();
  std::stop_source given_up;
  const auto give_up = [&given_up] { given_up.request_stop(); };
  const std::stop_callback on_gone(lease_.watch(owner), give_up);
  const std::stop_callback on_close(closing, give_up);
  const executor::WorkerAddress address{
      .url = owner.url, .token = request.token, .public_key = owner.public_key};
  executor::WorkerRequest sent{
      .route = request.path,
      .body = request.method == "POST" ? std::optional(request.body) : std::nullopt,
      .max_response_bytes = UINT64_MAX,
      .deadline = deadline_in(std::chrono::milliseconds::max()),
      .is_delete = request.method == "DELETE",
      .headers = {fmt::format("{}: {}", kWorkerHeader, owner.id)}};
  if (!request.job_id.empty()) {
    sent.headers.push_back(fmt::format("{}: {}", executor::kJobHeader, request.job_id));
  }
  // A worker that has died is found gone by then. One that is not cannot be reached at its address.
  std::optional<Clock::time_point> deadline;
  do {
    auto answer = executor::send_request(address, sent, given_up.get_token());
    const bool is_from_worker = answer && answer->revision > 0;
    if (is_from_worker && answer->status == kHttpUnauthorized) {
      return unreachable_owner("it does not know this token, and all workers need the same");
    }
    if (is_from_worker && answer->status != kBadGateway) {
      return relayed(*std::move(answer));
    }
    deadline = deadline.value_or(deadline_in(std::chrono::seconds(2 * settings_.lease_seconds)));
    if (Clock::now() > *deadline && !given_up.stop_requested()) {
      log_.write("error", "worker-unreachable",
                 {{"worker", owner.id},
                  {"url", owner.url},
                  {"message", answer ? "Another server has that address." : answer.error().message},
                  {"hint", "Each worker must reach the others, at the address of `advertise`."}});
      return unreachable_owner("it cannot be reached, and the log says why");
    }
  } while (sleep_unless_stopped(std::chrono::milliseconds(200), given_up.get_token()));
  if (closing.stop_requested()) {
    return unreachable_owner("this one, which passed the request on, is stopping");
  }
  if (term.stop_requested()) {
    return unreachable_owner("this one, which passed the request on, has lost the store");
  }
  return std::nullopt;
}

void Forwarder::pass_on(Peer owner, ForwardedRequest request, const Done& done) {
  const std::lock_guard lock(mutex_);
  threads_.remove_if([](const Thread& it) { return it.has_ended.load(); });
  Thread& added = threads_.emplace_back();
  try {
    added.thread = std::jthread([this, &added, owner = std::move(owner),
                                 request = std::move(request), done](const std::stop_token& stop) {
      std::optional<Response> response;
      try {
        response = send(owner, request, stop);
      } catch (const std::exception& error) {
        response = unreachable_owner(error.what());
      }
      done(std::move(response));
      added.has_ended = true;
    });
  } catch (const std::system_error&) {
    threads_.pop_back();
    done(ApiError{ApiErrorCode::kBusy, "The worker has no thread to pass this request on with."});
  }
}

void Forwarder::close() {
  const std::lock_guard lock(mutex_);
  for (Thread& it : threads_) {
    it.thread.request_stop();
  }
  threads_.clear();
}

}  // namespace snipgate::worker
