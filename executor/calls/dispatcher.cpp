#include "executor/calls/dispatcher.h"

#include "executor/broker/request_filter.h"

namespace snipgate::executor {

std::uint64_t most_call_bytes(const Job& job) { return job.network ? 4 * kMostRequestBytes : 0; }

CallDispatcher::CallDispatcher(const Job& job, Clock::time_point deadline, std::stop_token stop)
    : broker_(job.network.value_or(NetworkRules()), deadline, std::move(stop)) {}

tl::expected<std::string, RunResult> CallDispatcher::answer(std::string_view payload) {
  return broker_.answer(payload);
}

void CallDispatcher::finish(RunResult& /*result*/) {}

}  // namespace snipgate::executor
