// Threads that do one kind of work, so that it never waits behind another kind.
#pragma once

#include <atomic>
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

// Principals take turns. Whoever posts bounds the queue.
class Lane {
 public:
  explicit Lane(std::size_t threads);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() { close(); }

  // False once it is closed. The task must not throw.
  bool post(const Principal* owner, std::function<void()> task);
  // Whether more tasks wait than its threads can take next.
  bool is_backed_up() const { return waiting_ > width_; }
  // Returns when all that was posted is done.
  void close();

 private:
  void work();

  const std::size_t width_;
  std::atomic<std::size_t> waiting_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<const Principal*, std::deque<std::function<void()>>> tasks_;
  // Those that have tasks, the next first.
  std::deque<const Principal*> turns_;
  bool closed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace snipgate::worker
