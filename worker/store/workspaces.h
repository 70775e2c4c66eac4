// The files that a caller keeps between runs, and their budgets. Each of these is part of a
// transaction.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "snipgate/runner.h"
#include "worker/model/auth.h"
#include "worker/model/reply.h"
#include "worker/store/database.h"

namespace snipgate::worker {

class KeptWorkspace {
 public:
  // Nothing if the caller has none of that name.
  static std::optional<KeptWorkspace> find(Database& database, const std::string& caller,
                                           const std::string& name);
  // Counts a job in, and makes the workspace at its first.
  static Granted<void> open_job(Database& database, const Principal& caller,
                                const std::string& name);
  static void remove_expired(Database& database);
  static Json describe_all(Database& database, const Principal& caller);

  // Counts a job out. One that never started is not a run. `idle` renews the expiry.
  void close_job(std::optional<std::chrono::milliseconds> used,
                 std::optional<std::chrono::seconds> idle) const;
  Granted<std::chrono::milliseconds> time_left(const Budget& budget) const;

  std::vector<SuppliedFile> files() const;
  // The name, size and hash of each, by name.
  Json file_list() const;
  void replace_files(const std::vector<SuppliedFile>& files) const;

  Json describe(const Budget& budget, bool with_files) const;
  Granted<void> remove() const;

 private:
  KeptWorkspace(Database& database, std::int64_t id) : database_(&database), id_(id) {}

  Database* database_;
  std::int64_t id_;
};

// `files` laid over `kept`, if their names agree and they fit the quota. Pure.
Granted<std::vector<SuppliedFile>> merge_files(std::vector<SuppliedFile> kept,
                                               std::vector<SuppliedFile> files,
                                               const Budget& budget);

}  // namespace snipgate::worker
