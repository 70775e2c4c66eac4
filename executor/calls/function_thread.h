// Calls a host function on a thread of its own, so that the run can end without waiting for it.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "base/descriptor.h"
#include "snipgate/host_function.h"

namespace snipgate::executor {

class FunctionThread {
 public:
  // Starts the call. The function must outlive this, whose destructor waits for it to return.
  FunctionThread(const HostFunction& function, std::vector<HostArgument> arguments);

  // Gives nothing if the deadline or the stop comes first, and then tells the function to stop.
  // An exception of the function's is an error reply.
  std::optional<HostReply> await_reply(Clock::time_point deadline, const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::condition_variable_any replied_;
  std::optional<HostReply> reply_;
  // Last, so that it is joined before the rest goes.
  std::jthread thread_;
};

}  // namespace snipgate::executor
