// Workspaces: the files that a caller keeps between runs, and their budgets. Call these inside a
// transaction.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "snipgate/runner.h"
#include "worker/config/auth.h"
#include "worker/response.h"
#include "worker/store/database.h"

namespace snipgate::worker {

class StoredWorkspace {
 public:
  // Nothing if the caller has none of that name.
  static std::optional<StoredWorkspace> find(Database& database, const std::string& caller,
                                             const std::string& name);
  // Registers a job, and creates the workspace if it is new. A cell spends its session's budget,
  // and not the workspace's.
  static ApiResult<void> open_job(Database& database, const Principal& caller,
                                  const std::string& name, bool is_cell);
  static void remove_expired(Database& database);
  static Json describe_all(Database& database, const Principal& caller);

  // Unregisters a job. `used` is unset if it never started, which refunds its run. `idle` renews
  // the expiry.
  void close_job(std::optional<std::chrono::milliseconds> used,
                 std::optional<std::chrono::seconds> idle) const;
  ApiResult<std::chrono::milliseconds> time_left(const Budget& budget) const;

  std::vector<SuppliedFile> files() const;
  std::optional<std::string> file(const std::string& path) const;
  // The name, size and hash of each file, sorted by name.
  Json file_list() const;
  void replace_files(const std::vector<SuppliedFile>& files) const;

  Json describe(const Budget& budget, bool with_files) const;
  ApiResult<void> remove() const;

 private:
  StoredWorkspace(Database& database, std::int64_t id) : database_(&database), id_(id) {}

  Database* database_;
  std::int64_t id_;
};

// Adds `files` to `kept`, replacing those of the same name. Fails if names clash or the quota is
// exceeded.
ApiResult<std::vector<SuppliedFile>> merge_files(std::vector<SuppliedFile> kept,
                                                 std::vector<SuppliedFile> files,
                                                 const Budget& budget);

}  // namespace snipgate::worker
