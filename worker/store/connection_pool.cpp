#include "worker/store/connection_pool.h"

namespace snipgate::worker {

Connection ConnectionPool::take() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !idle_.empty() || lent_ < size_; });
    std::unique_ptr<Database> database;
    if (!idle_.empty()) {
      database = std::move(idle_.back());
      idle_.pop_back();
    }
    ++lent_;
    lock.unlock();
    try {
      if (!database || !database->is_usable()) {
        database.reset();
        database = open_();
      }
      is_failing_ = false;
      return {database.release(), {this}};
    } catch (...) {
      give_back(nullptr);
      // A server that takes no more connections still serves those that it has.
      lock.lock();
      changed_.wait(lock, [this] { return !idle_.empty() || lent_ == 0; });
      if (idle_.empty()) {
        is_failing_ = true;
        throw;
      }
    }
  }
}

void ConnectionPool::give_back(Database* database) {
  const std::lock_guard lock(mutex_);
  --lent_;
  if (database != nullptr) {
    idle_.emplace_back(database);
  }
  changed_.notify_all();
}

}  // namespace snipgate::worker
