#include "apps/mcp/call_queue.h"

#include <utility>

namespace snipgate::mcp {

CallQueue::CallQueue(std::size_t most_threads, std::size_t most_calls, std::stop_token stop)
    : most_threads_(most_threads), most_calls_(most_calls), stop_(std::move(stop)) {}

CallQueue::~CallQueue() { finish(); }

bool CallQueue::add(Json id, Work work) {
  const std::lock_guard lock(mutex_);
  const std::size_t calls = waiting_.size() + running_.size();
  if (calls == most_calls_) {
    return false;
  }
  if (threads_.size() <= calls && threads_.size() < most_threads_) {
    threads_.emplace_back([this] { take_calls(); });
  }
  waiting_.push_back({std::move(id), std::move(work)});
  changed_.notify_one();
  return true;
}

void CallQueue::cancel(const Json& id) {
  const std::lock_guard lock(mutex_);
  waiting_.remove_if([&id](const Call& call) { return call.id == id; });
  for (Call& call : running_) {
    if (call.id == id) {
      call.stop.request_stop();
    }
  }
}

void CallQueue::finish() {
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) {
    thread.join();
  }
}

void CallQueue::take_calls() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return finishing_ || !waiting_.empty(); });
    if (waiting_.empty()) {
      return;
    }
    const auto call = waiting_.begin();
    running_.splice(running_.end(), waiting_, call);
    lock.unlock();
    if (!stop_.stop_requested()) {
      const std::stop_callback forward_stop(stop_, [call] { call->stop.request_stop(); });
      call->work(call->stop.get_token());
    }
    lock.lock();
    running_.erase(call);
  }
}

}  // namespace snipgate::mcp
