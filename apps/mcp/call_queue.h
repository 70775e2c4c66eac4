// Runs tool calls on other threads, so that the server can read a cancellation meanwhile.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "apps/mcp/encoded_size.h"

namespace snipgate::mcp {

// Calls begin in the order in which they were added. Only one thread may add them.
class CallQueue {
 public:
  // It must not throw. The token is stopped by a cancellation.
  using Work = std::function<void(const std::stop_token&)>;

  // `most_calls` counts those that run and those that wait. `stop` cancels them all.
  CallQueue(std::size_t most_threads, std::size_t most_calls, std::stop_token stop);
  CallQueue(const CallQueue&) = delete;
  CallQueue& operator=(const CallQueue&) = delete;
  ~CallQueue();

  // False if the queue is full. Throws std::system_error if a thread cannot start.
  bool add(Json id, Work work);
  // A call that still waits never begins.
  void cancel(const Json& id);
  // Returns when every call has ended.
  void finish();

 private:
  struct Call {
    Json id;
    Work work;
    std::stop_source stop = {};
  };

  void take_calls();

  const std::size_t most_threads_;
  const std::size_t most_calls_;
  const std::stop_token stop_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Call> waiting_;
  std::list<Call> running_;
  bool finishing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace snipgate::mcp
