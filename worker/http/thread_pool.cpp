#include "worker/http/thread_pool.h"

namespace snipgate::worker {

ThreadPool::ThreadPool(std::size_t threads) {
  while (threads_.size() < threads) {
    threads_.emplace_back([this] { work(); });
  }
}

bool ThreadPool::post(const Principal* owner, std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    if (closed_) {
      return false;
    }
    auto& own = tasks_[owner];
    if (own.empty()) {
      turns_.push_back(owner);
    }
    own.push_back(std::move(task));
  }
  changed_.notify_one();
  return true;
}

void ThreadPool::close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  changed_.notify_all();
  threads_.clear();
}

void ThreadPool::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || !turns_.empty(); });
    if (turns_.empty()) {
      return;
    }
    auto& own = tasks_[turns_.front()];
    const std::function<void()> task = std::move(own.front());
    own.pop_front();
    if (!own.empty()) {
      turns_.push_back(turns_.front());
    }
    turns_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace snipgate::worker
