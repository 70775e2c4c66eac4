#include "worker/store/store.h"

#include <unistd.h>

#include <cerrno>

#include "base/sleep.h"
#include "worker/config/state_folder.h"
#include "worker/store/postgres_database.h"
#include "worker/store/schema.h"

namespace snipgate::worker {

tl::expected<StoreAddress, std::string> store_address(const Settings& settings) {
  if (settings.store.empty()) {
    return StoreAddress{.path = store_path(settings.state)};
  }
  return parse_postgres_url(settings.store).map([](PostgresUrl url) {
    return StoreAddress{.url = std::move(url)};
  });
}

Store::Store(const StoreAddress& address, const Settings& settings, Peer self,
             std::string predecessor, Log& log)
    : settings_(settings),
      lease_(std::move(self), log),
      pool_(address.url ? settings.store_connections : 1,
            [this, address] { return open(address); }) {
  if (address.url) {
    lease_.take_shared(*address.url, std::chrono::seconds(settings.lease_seconds),
                       std::move(predecessor));
  } else {
    lease_.take_alone(*pool_.take());
    write_ahead_log_ = file_->open_log();
  }
}

std::unique_ptr<Database> Store::open(const StoreAddress& address) {
  if (address.url) {
    // Again, for a thread that has waited for the pool.
    require_lease();
    return connect_to_postgres(*address.url, worker_id(),
                               std::chrono::seconds(settings_.lease_seconds));
  }
  auto file = std::make_unique<SqliteDatabase>(address.path, SqliteDatabase::Access::kWrite);
  // Throws for another program's database, before the pragmas change it.
  readable_version(*file);
  // With a write-ahead log, NORMAL loses nothing when the process dies, and at a power cut only
  // what came after the last `flush`.
  file->script(
      "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
      "PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 33554432;");
  file->script(settings_.sync_seconds == 0 ? "PRAGMA synchronous = FULL"
                                           : "PRAGMA synchronous = NORMAL");
  upgrade_schema(*file);
  file_ = file.get();
  return file;
}

void Store::require_lease() {
  if (!lease_.is_sound()) {
    throw StoreUnreachable("the database cannot be reached");
  }
}

Connection Store::connect() {
  require_lease();
  return pool_.take();
}

void Store::persist(const std::stop_token& term, const std::function<void(Database&)>& step) {
  // A lease can last while this one step keeps failing, such as on a lock that an operator holds.
  const std::chrono::seconds patience(3 * settings_.lease_seconds);
  for (Clock::time_point deadline = deadline_in(patience); lease_.is_in_force(term);) {
    try {
      step(*connect());
      return;
    } catch (const StoreUnreachable& error) {
      if (dynamic_cast<const StoreLocked*>(&error) != nullptr) {
        deadline = deadline_in(patience);
      }
      if (is_stopping_ || Clock::now() > deadline) {
        throw;
      }
      sleep_unless_stopped(std::chrono::milliseconds(100), term);
    }
  }
  throw LeaseLost();
}

void Store::checkpoint() {
  if (is_shared()) {
    return;
  }
  const Connection database = connect();
  if (file_->has_failed()) {
    file_->test_write();
  }
  if (Clock::now() >= next_checkpoint_) {
    database->run("PRAGMA wal_checkpoint(PASSIVE)");
    next_checkpoint_ = deadline_in(std::chrono::seconds(settings_.sync_seconds));
  }
}

// A checkpoint syncs the log only if it has pages to copy, and an open reader leaves it none.
void Store::flush() {
  if (is_shared() || file_->committed_changes() == flushed_changes_) {
    return;
  }
  const int changes = file_->committed_changes();
  flush_failed_ = fdatasync(write_ahead_log_.get()) != 0;
  if (flush_failed_) {
    throw StoreError("the store cannot be flushed to disk: " + error_text(errno));
  }
  flushed_changes_ = changes;
}

bool Store::is_failing() {
  return is_shared() ? !lease_.is_sound() || pool_.is_failing()
                     : file_->has_failed() || flush_failed_;
}

}  // namespace snipgate::worker
