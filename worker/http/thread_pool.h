// A thread pool in which principals take turns, so that one cannot starve the others.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace snipgate::worker {

struct Principal;

// The queue has no bound of its own: the dispatcher's quotas limit it.
class ThreadPool {
 public:
  explicit ThreadPool(std::size_t threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() { close(); }

  // False once it is closed. The task must not throw.
  bool post(const Principal* owner, std::function<void()> task);
  // Finishes the tasks that were posted, and joins the threads.
  void close();

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<const Principal*, std::deque<std::function<void()>>> tasks_;
  // The principals that have tasks, in the order of their turns.
  std::deque<const Principal*> turns_;
  bool closed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace snipgate::worker
