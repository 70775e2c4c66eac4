// Workspaces: the files that a caller keeps between runs, and their budgets. Call those that
// write with the caller locked.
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

// A session that names no workspace keeps its files in one of its own. No request can name that,
// and it does not count as one of the caller's.
inline std::string own_workspace(const std::string& session) { return "/" + session; }

// Hashing takes too long to be done under a lock.
struct HashedFiles {
  explicit HashedFiles(const std::vector<SuppliedFile>& all);

  const std::vector<SuppliedFile>* files;
  std::vector<std::string> hashes;
};

class StoredWorkspace {
 public:
  // Nothing if the caller has none of that name.
  static std::optional<StoredWorkspace> find(Database& database, const std::string& caller,
                                             const std::string& name);
  // A workspace is never removed while a job needs it, so a missing one means a damaged store.
  static StoredWorkspace of_job(Database& database, const std::string& caller,
                                const std::string& name);
  // Registers a job, and creates the workspace if it is new. A cell spends its session's budget,
  // and not the workspace's.
  static ApiResult<void> open_job(Database& database, const Principal& caller,
                                  const std::string& name, bool is_cell);
  // Creates the session's own workspace, unless an earlier worker has left it.
  static void open_for_session(Database& database, const Principal& caller,
                               const std::string& session);
  static std::vector<std::string> callers_with_expired(Database& database);
  static void remove_expired(Database& database, const std::string& caller);
  static Json describe_all(Database& database, const Principal& caller);

  // Unregisters a job. `used` is unset if it never started, which refunds its run.
  void close_job(std::optional<std::chrono::milliseconds> used) const;
  void keep_for(std::chrono::seconds idle) const;
  // Jobs take turns in the order in which they have asked, whichever worker has them.
  std::int64_t add_turn() const;
  static bool has_turn_come(Database& database, std::int64_t turn);
  static void end_turn(Database& database, std::int64_t turn);
  ApiResult<std::chrono::milliseconds> time_left(const Budget& budget) const;

  std::vector<SuppliedFile> files() const;
  std::optional<std::string> file(const std::string& path) const;
  // The name, size and hash of each file, sorted by name.
  Json file_list() const;
  void replace_files(const HashedFiles& given) const;

  Json describe(const Budget& budget, bool with_files) const;
  ApiResult<void> remove() const;

 private:
  static StoredWorkspace create(Database& database, const Principal& caller,
                                const std::string& name, std::chrono::seconds idle);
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
