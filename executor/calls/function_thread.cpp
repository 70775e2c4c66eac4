#include "executor/calls/function_thread.h"

#include <cxxabi.h>

#include <system_error>
#include <utility>

namespace snipgate::executor {
namespace {

HostReply reply_of(const HostFunction& function, std::vector<HostArgument> arguments,
                   const std::stop_token& stop) {
  try {
    return function.call(std::move(arguments), stop);
  } catch (const std::exception& exception) {
    return HostReply::error("RuntimeError", exception.what());
  } catch (const abi::__forced_unwind&) {
    // The thread is being ended, as Python does with its callbacks when it exits.
    throw;
  } catch (...) {
    return HostReply::error("RuntimeError", "The host's function failed.");
  }
}

}  // namespace

FunctionThread::FunctionThread(const HostFunction& function, std::vector<HostArgument> arguments) {
  // It keeps the caller's signal mask, which any program that the function starts will inherit.
  try {
    thread_ = std::jthread(
        [this, &function, arguments = std::move(arguments)](const std::stop_token& stop) mutable {
          HostReply reply = reply_of(function, std::move(arguments), stop);
          const std::lock_guard lock(mutex_);
          reply_ = std::move(reply);
          replied_.notify_one();
        });
  } catch (const std::system_error&) {
    reply_ = HostReply::error("RuntimeError", "The host could not start a thread for the call.");
  }
}

std::optional<HostReply> FunctionThread::await_reply(Clock::time_point deadline,
                                                     const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (replied_.wait_until(lock, stop, deadline, [this] { return reply_.has_value(); })) {
    lock.unlock();
    if (thread_.joinable()) {
      thread_.join();
    }
    return std::move(reply_);
  }
  // The function's own callbacks run here, and may wait for it.
  lock.unlock();
  thread_.request_stop();
  return std::nullopt;
}

}  // namespace snipgate::executor
