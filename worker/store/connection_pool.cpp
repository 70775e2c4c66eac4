#include "worker/store/connection_pool.h"

namespace snipgate::worker {

Connection ConnectionPool::take() {
  std::unique_lock lock(mutex_);
  has_free_.wait(lock, [this] { return !free_.empty(); });
  std::unique_ptr<Database> database = std::move(free_.back());
  free_.pop_back();
  lock.unlock();
  try {
    if (!database || !database->is_usable()) {
      database.reset();
      database = open_();
    }
  } catch (...) {
    give_back(nullptr);
    throw;
  }
  return {database.release(), {this}};
}

void ConnectionPool::give_back(Database* database) {
  const std::lock_guard lock(mutex_);
  free_.emplace_back(database);
  has_free_.notify_one();
}

}  // namespace snipgate::worker
