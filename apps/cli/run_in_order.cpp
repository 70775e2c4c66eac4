#include "apps/cli/run_in_order.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <vector>

namespace snipgate::cli {
namespace {

constexpr std::size_t kWaitingForEachThread = 16;

class OrderedWork {
 public:
  OrderedWork(std::size_t threads, const std::function<Task()>& next)
      : most_waiting_(threads * kWaitingForEachThread), next_(next) {}

  void work() {
    try {
      while (work_once()) {
      }
    } catch (...) {
      stop();
      throw;
    }
    stop();
  }

 private:
  bool work_once() {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [this] { return stopped_ || waiting_.size() < most_waiting_; });
    const Task task = stopped_ ? Task() : next_();
    if (!task) {
      return false;
    }
    // A deque keeps this reference valid.
    Callback& slot = waiting_.emplace_back();
    lock.unlock();
    Callback callback = task();
    lock.lock();
    slot = std::move(callback);
    while (!waiting_.empty() && waiting_.front()) {
      const Callback first = std::move(waiting_.front());
      waiting_.pop_front();
      first();
    }
    has_room_.notify_all();
    return true;
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    has_room_.notify_all();
  }

  std::size_t most_waiting_;
  const std::function<Task()>& next_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::deque<Callback> waiting_;
  bool stopped_ = false;
};

}  // namespace

void run_in_order(std::size_t threads, const std::function<Task()>& next) {
  OrderedWork shared(threads, next);
  std::vector<std::future<void>> workers;
  for (std::size_t started = 1; started < threads; ++started) {
    workers.push_back(std::async(std::launch::async, [&shared] { shared.work(); }));
  }
  shared.work();
  for (std::future<void>& worker : workers) {
    worker.get();
  }
}

}  // namespace snipgate::cli
