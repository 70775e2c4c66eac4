// Lends connections to the store, each to one thread at a time.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "worker/store/database.h"

namespace snipgate::worker {

class ConnectionPool {
  struct GiveBack {
    void operator()(Database* database) const { pool->give_back(database); }
    ConnectionPool* pool;
  };

 public:
  using Open = std::function<std::unique_ptr<Database>()>;
  using Connection = std::unique_ptr<Database, GiveBack>;

  // Each is opened at its first use, and again when it has broken.
  ConnectionPool(std::size_t size, Open open) : size_(size), open_(std::move(open)) {}

  // Waits for a free one, so a thread must not take a second.
  Connection take();
  // Whether the last `take` could get none.
  bool is_failing() const { return is_failing_; }

 private:
  void give_back(Database* database);

  const std::size_t size_;
  const Open open_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::unique_ptr<Database>> idle_;
  std::size_t lent_ = 0;
  std::atomic<bool> is_failing_ = false;
};

using Connection = ConnectionPool::Connection;

}  // namespace snipgate::worker
