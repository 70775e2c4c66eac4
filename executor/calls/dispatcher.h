// Answers the calls that the child of one run or cell makes of the host. Any may be forged.
//
// A call's fields are a function's name and its arguments (arguments.h), which are left out if they
// are over the cap. A reply's are "json" or "table" and the content, or "error", a class and a
// message. A call of kRequestFunction has a request for the broker instead, and gets its reply;
// file_attributes.h describes those of kAttributesFunction.
#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "base/descriptor.h"
#include "executor/broker/broker.h"
#include "executor/calls/function_thread.h"
#include "executor/job.h"

namespace snipgate::executor {

// It is no identifier, so no host function has this name.
inline constexpr std::string_view kRequestFunction = "network.request";

// Of a kCall frame's payload. Zero if the job can make no call.
std::uint64_t most_call_bytes(const Job& job);

class CallDispatcher {
 public:
  // The job must outlive it. `workspace` is the folder for calls of kAttributesFunction.
  CallDispatcher(const Job& job, Clock::time_point deadline, std::stop_token stop,
                 int workspace = -1);

  // The payload of the kReply frame for that of a kCall frame, or the result with which the run
  // must end. Returns by the deadline or the stop, even if the function has not.
  tl::expected<std::string, RunResult> answer(std::string_view payload);

  // Waits for a function that is still running. Adds the calls, and a notice for each way in which
  // the host refused one.
  void finish(RunResult& result);

 private:
  tl::expected<std::string, RunResult> answer_request(std::string_view request);
  tl::expected<std::string, RunResult> answer_call(const HostFunction& function,
                                                   std::optional<std::string_view> arguments);
  HostReply call(const HostFunction& function, std::vector<HostArgument> arguments);
  HostReply refusal(std::string type, std::string message);

  const Job& job_;
  Clock::time_point deadline_;
  std::stop_token stop_;
  int workspace_;
  Broker broker_;
  std::uint64_t function_calls_ = 0;
  std::uint64_t unsent_requests_ = 0;
  std::vector<HostCall> calls_;
  std::vector<std::string> notices_;
  std::optional<FunctionThread> running_;
};

}  // namespace snipgate::executor
