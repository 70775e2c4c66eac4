#include "executor/calls/dispatcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/printed_text.h"
#include "executor/broker/request_filter.h"
#include "executor/calls/arguments.h"
#include "executor/calls/file_attributes.h"
#include "executor/errors.h"
#include "executor/frames.h"

namespace snipgate::executor {
namespace {

constexpr std::uint64_t kLongestHostMessage = 1000;
constexpr std::size_t kLongestClassName = 100;
// Requests that are refused before they are sent count against no cap.
constexpr std::uint64_t kMostListedUnsentRequests = 100;

std::string encode_reply(const HostReply& reply) {
  if (reply.kind == HostReply::Kind::kError) {
    return encode_fields({"error", reply.error_type.substr(0, kLongestClassName),
                          clean_text(reply.content, kLongestHostMessage).text});
  }
  std::string payload = encode_fields({reply.kind == HostReply::Kind::kJson ? "json" : "table"});
  append_field(payload, reply.content);
  return payload;
}

double call_cap_in_mib(const Job& job) {
  return static_cast<double>(job.limits.calls.bytes) / (1U << 20U);
}

}  // namespace

std::uint64_t most_call_bytes(const Job& job) {
  // A request of one byte past its cap is sent, for the broker to refuse.
  std::uint64_t most = job.network ? kRequestFunction.size() + kMostRequestBytes + 1 : 0;
  most = std::max(most, job.guard.writes_files ? kMostAttributesBytes : 0);
  for (const HostFunction& function : job.functions) {
    most = std::max(most, function.name.size() + job.limits.calls.bytes);
  }
  return most > 0 ? most + (2 * kSizeBytes) : 0;
}

CallDispatcher::CallDispatcher(const Job& job, Clock::time_point deadline, std::stop_token stop,
                               int workspace)
    : job_(job),
      deadline_(deadline),
      stop_(std::move(stop)),
      workspace_(workspace),
      broker_(job.network.value_or(NetworkRules()), deadline, stop_) {}

tl::expected<std::string, RunResult> CallDispatcher::answer(std::string_view payload) {
  const auto fields = decode_fields(payload, 2);
  if (fields && !fields->empty()) {
    const auto content = fields->size() == 2 ? std::optional(fields->back()) : std::nullopt;
    if (fields->front() == kRequestFunction && job_.network && content) {
      return answer_request(*content);
    }
    if (fields->front() == kAttributesFunction && job_.guard.writes_files && content) {
      if (auto reply = set_file_attributes(workspace_, *content)) {
        return *std::move(reply);
      }
    }
    for (const HostFunction& function : job_.functions) {
      if (function.name == fields->front()) {
        return answer_call(function, content);
      }
    }
  }
  return tl::unexpected(failure(ErrorCode::kMalformedOutput));
}

tl::expected<std::string, RunResult> CallDispatcher::answer_request(std::string_view request) {
  const Clock::time_point began = Clock::now();
  const std::uint64_t left_before = broker_.requests_left();
  auto reply = broker_.answer(request);
  if (broker_.requests_left() < left_before || ++unsent_requests_ <= kMostListedUnsentRequests) {
    // The first field is the type of the error.
    const bool ok = reply && reply->starts_with(encode_size(0));
    calls_.push_back({std::string(kRequestFunction), ok, milliseconds_since(began), request.size(),
                      ok ? reply->size() : 0});
  }
  return reply;
}

tl::expected<std::string, RunResult> CallDispatcher::answer_call(
    const HostFunction& function, std::optional<std::string_view> arguments) {
  const Clock::time_point began = Clock::now();
  const std::uint64_t most_calls = job_.limits.calls.calls;
  HostReply reply;
  if (++function_calls_ > most_calls) {
    reply = refusal("RuntimeError",
                    fmt::format("Host functions may be called {} times in one {}, and further "
                                "calls were refused.",
                                most_calls, job_.is_cell ? "cell" : "run"));
  } else if (auto decoded = arguments ? decode_arguments(*arguments, job_.limits)
                                      : tl::unexpected(ArgumentError::kTooLarge)) {
    reply = call(function, *std::move(decoded));
  } else if (decoded.error() == ArgumentError::kTooLarge) {
    reply = refusal("ValueError",
                    fmt::format("The arguments of `{}` are too large: a call takes {:g} MiB, and "
                                "a table in it {} columns.",
                                function.name, call_cap_in_mib(job_),
                                argument_table_limits(job_.limits).columns));
  } else {
    return tl::unexpected(failure(ErrorCode::kMalformedOutput));
  }
  // Of the calls past the cap, only the first is listed.
  if (function_calls_ - 1 <= most_calls) {
    const bool ok = reply.kind != HostReply::Kind::kError;
    calls_.push_back({function.name, ok, milliseconds_since(began), arguments.value_or("").size(),
                      ok ? reply.content.size() : 0});
  }
  return encode_reply(reply);
}

HostReply CallDispatcher::call(const HostFunction& function, std::vector<HostArgument> arguments) {
  std::optional<HostReply> reply;
  // Only a function that was given up can still be running, and then no other is started.
  if (!stop_.stop_requested() && Clock::now() < deadline_) {
    reply = running_.emplace(function, std::move(arguments)).await_reply(deadline_, stop_);
  }
  if (!reply) {
    return HostReply::error("TimeoutError", "The run ended before the host had replied.");
  }
  if (reply->kind != HostReply::Kind::kError && reply->content.size() > job_.limits.calls.bytes) {
    return refusal("ValueError", fmt::format("The reply of `{}` is too large: it is over {:g} MiB.",
                                             function.name, call_cap_in_mib(job_)));
  }
  if (reply->kind == HostReply::Kind::kJson && !is_json_value(reply->content)) {
    return refusal("RuntimeError",
                   fmt::format("The reply of `{}` cannot be read as JSON.", function.name));
  }
  return *std::move(reply);
}

// The notice reaches the model also if the snippet catches the exception, or the policy lets no
// exception's text out.
HostReply CallDispatcher::refusal(std::string type, std::string message) {
  if (std::ranges::find(notices_, message) == notices_.end()) {
    notices_.push_back(message);
  }
  return HostReply::error(std::move(type), std::move(message));
}

void CallDispatcher::finish(RunResult& result) {
  running_.reset();
  result.calls = std::exchange(calls_, {});
  for (std::string& notice : std::exchange(notices_, {})) {
    result.notices.push_back(std::move(notice));
  }
}

}  // namespace snipgate::executor
