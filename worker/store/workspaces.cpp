#include "worker/store/workspaces.h"

#include <fmt/format.h>

#include <map>

#include "api/render/json.h"
#include "base/file_names.h"
#include "base/sha256.h"

namespace snipgate::worker {
namespace {

tl::unexpected<ApiError> used_up(ApiErrorCode code, const std::string& what, PassedCap cap) {
  return api_error(code, fmt::format("This workspace has used its {}. Go on in another.", what),
                   cap, std::nullopt);
}

// A workspace outlasts its jobs, and the session that has its files.
constexpr std::string_view kHasExpired =
    "open_jobs = 0 AND expires_ms <= now_ms() AND NOT EXISTS (SELECT 1 FROM open_sessions "
    "WHERE open_sessions.caller = workspaces.caller AND workspace = workspaces.name)";

ApiResult<void> check_count(Database& database, const Principal& caller) {
  Rows row = database.query(
      "SELECT count(*), min(expires_ms) - now_ms() FROM workspaces "
      "WHERE caller = ? AND name NOT LIKE '/%'",
      {caller.name});
  row.next();
  const std::int64_t limit = caller.budget.workspaces;
  if (row.number(0) < limit) {
    return {};
  }
  return api_error(
      ApiErrorCode::kWorkspaceCount,
      fmt::format("This caller may have {} workspaces. Delete one, or let one expire.", limit),
      passed_cap(row.number(0) + 1, limit), std::chrono::milliseconds(row.number(1)));
}

}  // namespace

HashedFiles::HashedFiles(const std::vector<SuppliedFile>& all) : files(&all) {
  for (const SuppliedFile& file : all) {
    hashes.push_back(sha256_of(file.content));
  }
}

std::optional<StoredWorkspace> StoredWorkspace::find(Database& database, const std::string& caller,
                                                     const std::string& name) {
  const std::int64_t id = database.number(
      fmt::format("SELECT id FROM workspaces WHERE caller = ? AND name = ? AND NOT ({})",
                  kHasExpired),
      {caller, name});
  return id == 0 ? std::nullopt : std::optional(StoredWorkspace(database, id));
}

StoredWorkspace StoredWorkspace::of_job(Database& database, const std::string& caller,
                                        const std::string& name) {
  const auto workspace = find(database, caller, name);
  return workspace ? *workspace : throw StoreError("a job's workspace is missing");
}

StoredWorkspace StoredWorkspace::create(Database& database, const Principal& caller,
                                        const std::string& name, std::chrono::seconds idle) {
  return {database, database.number("INSERT INTO workspaces (caller, name, expires_ms) "
                                    "VALUES (?, ?, now_ms() + ?) RETURNING id",
                                    {caller.name, name, idle.count() * 1000})};
}

void StoredWorkspace::open_for_session(Database& database, const Principal& caller,
                                       const std::string& session) {
  if (!find(database, caller.name, own_workspace(session))) {
    remove_expired(database, caller.name);
    create(database, caller, own_workspace(session),
           std::chrono::seconds(caller.budget.session_idle_seconds));
  }
}

ApiResult<void> StoredWorkspace::open_job(Database& database, const Principal& caller,
                                          const std::string& name, bool is_cell) {
  const Budget& budget = caller.budget;
  std::optional<StoredWorkspace> workspace = find(database, caller.name, name);
  if (!workspace) {
    remove_expired(database, caller.name);
    if (ApiResult<void> room = check_count(database, caller); !room) {
      return room;
    }
    workspace = create(database, caller, name, std::chrono::seconds(budget.workspace_idle_seconds));
  }
  if (is_cell) {
    database.run("UPDATE workspaces SET open_jobs = open_jobs + 1 WHERE id = ?", {workspace->id_});
    return {};
  }
  const std::int64_t runs =
      1 + database.number("SELECT runs FROM workspaces WHERE id = ?", {workspace->id_});
  if (runs > budget.workspace_runs) {
    return used_up(ApiErrorCode::kWorkspaceRuns, fmt::format("{} runs", budget.workspace_runs),
                   passed_cap(runs, budget.workspace_runs));
  }
  return workspace->time_left(budget).map([&](std::chrono::milliseconds /*left*/) {
    database.run("UPDATE workspaces SET runs = ?, open_jobs = open_jobs + 1 WHERE id = ?",
                 {runs, workspace->id_});
  });
}

std::vector<std::string> StoredWorkspace::callers_with_expired(Database& database) {
  return database.texts(
      fmt::format("SELECT DISTINCT caller FROM workspaces WHERE {}", kHasExpired));
}

void StoredWorkspace::remove_expired(Database& database, const std::string& caller) {
  database.run(fmt::format("DELETE FROM workspaces WHERE caller = ? AND {}", kHasExpired),
               {caller});
}

void StoredWorkspace::close_job(std::optional<std::chrono::milliseconds> used) const {
  database_->run(
      "UPDATE workspaces SET open_jobs = open_jobs - 1, runs = runs - ?, used_ms = used_ms + ? "
      "WHERE id = ?",
      {used ? 0 : 1, used ? used->count() : 0, id_});
}

void StoredWorkspace::keep_for(std::chrono::seconds idle) const {
  database_->run(
      "UPDATE workspaces SET expires_ms = now_ms() + ?1 "
      "WHERE id = ?2 AND expires_ms < now_ms() + ?1",
      {idle.count() * 1000, id_});
}

std::int64_t StoredWorkspace::add_turn() const {
  return database_->number("INSERT INTO turns (workspace) VALUES (?) RETURNING id", {id_});
}

bool StoredWorkspace::has_turn_come(Database& database, std::int64_t turn) {
  return database.number(
             "SELECT 1 FROM turns WHERE id < ?1 "
             "AND workspace = (SELECT workspace FROM turns WHERE id = ?1) LIMIT 1",
             {turn}) == 0;
}

void StoredWorkspace::end_turn(Database& database, std::int64_t turn) {
  database.run("DELETE FROM turns WHERE id = ?", {turn});
}

ApiResult<std::chrono::milliseconds> StoredWorkspace::time_left(const Budget& budget) const {
  const std::int64_t used = database_->number("SELECT used_ms FROM workspaces WHERE id = ?", {id_});
  const std::int64_t left = budget.workspace_seconds * 1000 - used;
  if (left <= 0) {
    return used_up(
        ApiErrorCode::kWorkspaceTime, fmt::format("{} s", budget.workspace_seconds),
        {static_cast<double>(used) / 1000, static_cast<double>(budget.workspace_seconds)});
  }
  return std::chrono::milliseconds(left);
}

std::vector<SuppliedFile> StoredWorkspace::files() const {
  std::vector<SuppliedFile> all;
  for (Rows rows = database_->query(
           "SELECT name, content FROM files WHERE workspace = ? ORDER BY name", {id_});
       rows.next();) {
    all.push_back({rows.text(0), rows.text(1)});
  }
  return all;
}

std::optional<std::string> StoredWorkspace::file(const std::string& path) const {
  // PostgreSQL would refuse text that is not UTF-8.
  if (!is_plain_path(path)) {
    return std::nullopt;
  }
  Rows row =
      database_->query("SELECT content FROM files WHERE workspace = ? AND name = ?", {id_, path});
  return row.next() ? std::optional(row.text(0)) : std::nullopt;
}

void StoredWorkspace::replace_files(const HashedFiles& given) const {
  std::map<std::string, std::string> before;
  for (Rows rows = database_->query("SELECT name, sha256 FROM files WHERE workspace = ?", {id_});
       rows.next();) {
    before.emplace(rows.text(0), rows.text(1));
  }
  for (std::size_t at = 0; at < given.hashes.size(); ++at) {
    const auto& [name, content] = (*given.files)[at];
    const std::string& hash = given.hashes[at];
    if (const auto old = before.extract(name); !old || old.mapped() != hash) {
      database_->run(
          "INSERT INTO files VALUES (?, ?, ?, ?) ON CONFLICT (workspace, name) "
          "DO UPDATE SET sha256 = excluded.sha256, content = excluded.content",
          {id_, name, hash, Blob{content}});
    }
  }
  for (const auto& [name, hash] : before) {
    database_->run("DELETE FROM files WHERE workspace = ? AND name = ?", {id_, name});
  }
}

Json StoredWorkspace::file_list() const {
  Json files = Json::array();
  for (Rows rows = database_->query(
           "SELECT name, length(content), sha256 FROM files WHERE workspace = ? ORDER BY name",
           {id_});
       rows.next();) {
    files.push_back({{"name", rows.text(0)}, {"bytes", rows.number(1)}, {"sha256", rows.text(2)}});
  }
  return files;
}

Json StoredWorkspace::describe(const Budget& budget, bool with_files) const {
  Json files = file_list();
  std::int64_t bytes = 0;
  for (const Json& file : files) {
    bytes += file["bytes"].get<std::int64_t>();
  }
  Rows row = database_->query("SELECT name, runs, used_ms, expires_ms FROM workspaces WHERE id = ?",
                              {id_});
  row.next();
  Json fields = {
      {"name", row.text(0)},
      {"runs", usage_json(row.number(1), budget.workspace_runs)},
      {"seconds", usage_json(static_cast<double>(row.number(2)) / 1000, budget.workspace_seconds)},
      {"bytes", usage_json(bytes, budget.workspace_mib << 20U)},
      {"file_count", usage_json(files.size(), budget.workspace_files)},
      {"expires", moment_json(time_from_ms(row.number(3)))}};
  if (with_files) {
    fields["files"] = std::move(files);
  }
  return fields;
}

Json StoredWorkspace::describe_all(Database& database, const Principal& caller) {
  Json all = Json::array();
  for (const std::string& name : database.texts(
           "SELECT name FROM workspaces WHERE caller = ? AND name NOT LIKE '/%' ORDER BY name",
           {caller.name})) {
    if (const auto workspace = find(database, caller.name, name)) {
      all.push_back(workspace->describe(caller.budget, false));
    }
  }
  return all;
}

ApiResult<void> StoredWorkspace::remove() const {
  if (database_->number("SELECT open_jobs FROM workspaces WHERE id = ?", {id_}) > 0) {
    return api_error(ApiErrorCode::kWorkspaceInUse,
                     "A job in this workspace has not ended. Cancel it first.");
  }
  database_->run("DELETE FROM workspaces WHERE id = ?", {id_});
  return {};
}

ApiResult<std::vector<SuppliedFile>> merge_files(std::vector<SuppliedFile> kept,
                                                 std::vector<SuppliedFile> files,
                                                 const Budget& budget) {
  std::map<std::string, std::string> by_name;
  for (std::vector<SuppliedFile>* list : {&kept, &files}) {
    for (SuppliedFile& file : *list) {
      by_name[file.name] = std::move(file.content);
    }
  }
  std::vector<SuppliedFile> merged;
  TakenPaths taken;
  std::int64_t bytes = 0;
  for (auto& [name, content] : by_name) {
    if (!taken.claim(name)) {
      return api_error(
          ApiErrorCode::kBadInput,
          "A file's name must differ by more than case from those of the workspace's other "
          "files and folders.");
    }
    bytes += std::ssize(content);
    merged.push_back({name, std::move(content)});
  }
  for (const auto& [code, used, quota, unit] :
       {std::tuple{ApiErrorCode::kWorkspaceFiles, std::ssize(merged), budget.workspace_files,
                   "files"},
        {ApiErrorCode::kWorkspaceBytes, bytes, budget.workspace_mib << 20U, "bytes"}}) {
    if (used > quota) {
      return api_error(code,
                       fmt::format("The workspace would be over its quota of {} {}.", quota, unit),
                       passed_cap(used, quota));
    }
  }
  return merged;
}

}  // namespace snipgate::worker
