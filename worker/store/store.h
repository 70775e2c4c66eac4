// A worker's way to its store: an SQLite file of its own, or a PostgreSQL database that it shares.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "worker/config/settings.h"
#include "worker/store/connection_pool.h"
#include "worker/store/lease.h"
#include "worker/store/sqlite_database.h"

namespace snipgate::worker {

struct StoreAddress {
  // Without a URL, the store is this file.
  std::optional<PostgresUrl> url;
  std::string path;

  const std::string& shown() const { return url ? url->shown : path; }
};

tl::expected<StoreAddress, std::string> store_address(const Settings& settings);

// Safe to use from several threads. Throws StoreError.
class Store {
 public:
  // `predecessor` is the id of a worker that is known to be dead, or empty.
  Store(const StoreAddress& address, const Settings& settings, Peer self, std::string predecessor,
        Log& log);

  bool is_shared() const { return file_ == nullptr; }
  Lease& lease() { return lease_; }
  const std::string& worker_id() const { return lease_.worker_id(); }

  // Throws at once while the database is known to be out of reach.
  Connection connect();
  // For a step of a job, which should outlast a restart of the database: it is tried again while
  // the job's term lasts. It must be safe to repeat after a commit whose outcome was lost.
  void persist(const std::stop_token& term, const std::function<void(Database&)>& step);
  // From now on, `persist` tries only once.
  void stop_retrying() { is_stopping_ = true; }

  // For SQLite: checkpoints its write-ahead log. For one thread only.
  void checkpoint();
  // For SQLite: syncs all commits to disk, without waiting for a lock or a reader. For one thread
  // only.
  void flush();
  // True from an error until a write has succeeded. It does not wait for the store.
  bool is_failing();

 private:
  std::unique_ptr<Database> open(const StoreAddress& address);
  void require_lease();

  const Settings& settings_;
  Lease lease_;
  // Null for PostgreSQL. It is the pool's only connection: before SQLite 3.51.3, a checkpoint on
  // one connection can lose what another commits at that moment.
  // https://sqlite.org/wal.html#walresetbug
  SqliteDatabase* file_ = nullptr;
  ConnectionPool pool_;
  Clock::time_point next_checkpoint_;
  Descriptor write_ahead_log_;
  // Unset at first: a worker that was killed may have left commits that are not on the disk.
  std::optional<int> flushed_changes_;
  std::atomic<bool> flush_failed_ = false;
  std::atomic<bool> is_stopping_ = false;
};

}  // namespace snipgate::worker
