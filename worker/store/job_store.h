// What the worker writes down. Each step of a job is one transaction, so a crash leaves records,
// budgets, job ids and files in agreement.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "worker/model/answers.h"
#include "worker/model/job_request.h"
#include "worker/model/settings.h"
#include "worker/store/database.h"

namespace snipgate::worker {

// A job whose record is open.
struct Entry {
  std::int64_t record = 0;
  std::string caller;
  std::string job_id;
  std::string route;
  std::string workspace;
  std::int64_t received_ms = 0;
  // Whether it has been counted as a run. A denied snippet is not.
  bool charged = false;
  // The time that it was given. Unset until it has started.
  std::optional<std::chrono::milliseconds> allowed;
  // Null for a job of an earlier process.
  const Budget* budget = nullptr;
  // Of a run that needs approval: the kept files that it would have found when it was held.
  std::optional<Json> files_to_approve;
};

struct EarlierJob {
  // Empty if it never started, and has left its id free.
  std::string fingerprint;
  bool finished = false;
  // Unset once it has expired.
  std::optional<std::string> answer;
};

// Safe to use from several threads. Throws StoreError.
class Ledger {
 public:
  Ledger(const std::string& path, const Settings& settings);

  std::optional<EarlierJob> earlier(const Principal& caller, const std::string& job_id);
  // Opens the record and spends the budgets, or does neither.
  Granted<Entry> admit(const Order& order, const Report& report);
  void note_approver(const Entry& entry, const std::string& approver);
  // Whether the kept files that the run would find now are those that its approver was shown.
  bool has_approved_files(const Entry& entry, const Order& order);
  // `wanted` is cut to what its workspace has left. If there are `files`, the workspace gets them
  // in place of its own.
  Granted<void> start(Entry& entry, const Order& order, std::chrono::milliseconds wanted,
                      const std::vector<SuppliedFile>* files);
  // Closes the record, with the workspace's files if the result has them. Without `binding`, the
  // job's id can be used again.
  void finish(const Entry& entry, const RunResult& result, const Account& account, bool binding);
  std::vector<Entry> unfinished();

  // Of the entry's workspace.
  std::vector<SuppliedFile> files(const Entry& entry);
  Json workspaces(const Principal& caller);
  Granted<Json> workspace(const Principal& caller, const std::string& name, bool remove);

  // Drops some of what has expired, and moves the write-ahead log into the database. For one
  // thread.
  void tidy();
  // Puts all that has been committed on the disk. For one thread; it waits for no lock or reader.
  void flush();
  // From a fault until `tidy` or `flush` has been able to write. It waits for no lock.
  bool is_failing() const { return database_.has_failed() || flush_failed_; }

 private:
  void record_kept_files(const Entry& entry, const Order& order, const Json& kept);
  void store_answer(const Entry& entry, const std::string& answer);

  const Settings& settings_;
  std::mutex mutex_;
  // The only connection. Before SQLite 3.51.3, a checkpoint on one connection can lose what another
  // commits at that moment: https://sqlite.org/wal.html#walresetbug
  Database database_;
  Clock::time_point next_checkpoint_;
  Descriptor write_ahead_log_;
  // Unset at first: a worker that was killed may have left commits that are not on the disk.
  std::optional<int> flushed_changes_;
  std::atomic<bool> flush_failed_ = false;
};

}  // namespace snipgate::worker
