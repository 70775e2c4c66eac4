// Answers the calls that one run's child makes to the host. Any of their bytes may be forged.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "executor/broker/broker.h"
#include "executor/job.h"

namespace snipgate::executor {

// The most that a kCall frame takes. Zero if the job can make no call.
std::uint64_t most_call_bytes(const Job& job);

class CallDispatcher {
 public:
  CallDispatcher(const Job& job, Clock::time_point deadline, std::stop_token stop);

  // The payload of the reply, which is never empty, or the result with which the run must end.
  // Returns by the deadline, and soon after a cancellation.
  tl::expected<std::string, RunResult> answer(std::string_view payload);
  // Call it once the child is gone or stopped.
  void finish(RunResult& result);

 private:
  Broker broker_;
};

}  // namespace snipgate::executor
