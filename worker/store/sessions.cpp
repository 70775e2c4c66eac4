#include "worker/store/sessions.h"

#include <fmt/format.h>

#include "worker/store/stored_json.h"
#include "worker/store/workspaces.h"

namespace snipgate::worker {
namespace {

std::optional<Peer> first_peer(Rows row) {
  return row.next() ? std::optional(Peer{row.text(0), row.text(1), row.text(2)}) : std::nullopt;
}

}  // namespace

std::string workspace_of_session(const std::string& name, const SessionSettings& settings) {
  return settings.workspace.empty() && settings.keeps_files ? own_workspace(name)
                                                            : settings.workspace;
}

std::string workspace_for(const JobRequest& request) {
  return request.session.empty() ? request.workspace
                                 : workspace_of_session(request.session, request.session_settings);
}

std::optional<StoredSession> find_session(Database& database, const std::string& caller,
                                          const std::string& name) {
  Rows row = database.query(
      "SELECT profile, coalesce(renamed_workspace, workspace), memory_bytes, coalesce(seed, -1), "
      "keeps_files, cell "
      "FROM sessions JOIN records ON record = id WHERE sessions.caller = ? AND name = ?",
      {caller, name});
  if (!row.next()) {
    return std::nullopt;
  }
  StoredSession stored{
      {.profile = row.text(0), .workspace = row.text(1), .keeps_files = row.number(4) != 0},
      row.number(5)};
  if (row.number(2) > 0) {
    stored.settings.memory_bytes = row.number(2);
  }
  if (row.number(3) >= 0) {
    stored.settings.seed = static_cast<std::uint32_t>(row.number(3));
  }
  return stored;
}

std::optional<Peer> session_elsewhere(Database& database, const std::string& caller,
                                      const std::string& name, const std::string& worker_id) {
  return first_peer(
      database.query("SELECT id, url, public_key FROM open_sessions JOIN workers ON owner = id "
                     "WHERE caller = ? AND name = ? AND owner <> ?",
                     {caller, name, worker_id}));
}

std::optional<std::string> find_session_workspace(Database& database, const std::string& caller,
                                                  const std::string& name) {
  const std::vector<std::string> open = database.texts(
      "SELECT workspace FROM open_sessions WHERE caller = ? AND name = ?", {caller, name});
  if (!open.empty()) {
    return open.front();
  }
  const std::optional<StoredSession> lost = find_session(database, caller, name);
  return lost ? std::optional(workspace_of_session(name, lost->settings)) : std::nullopt;
}

Json session_descriptions(Database& database, const std::string& caller) {
  Json all = Json::array();
  for (const std::string& text : database.texts(
           "SELECT description FROM open_sessions WHERE caller = ? ORDER BY name", {caller})) {
    all.push_back(stored_json(text));
  }
  return all;
}

std::vector<std::pair<std::string, std::string>> sessions_of_worker(Database& database,
                                                                    const std::string& worker_id) {
  std::vector<std::pair<std::string, std::string>> all;
  for (Rows rows =
           database.query("SELECT caller, name FROM open_sessions WHERE owner = ?", {worker_id});
       rows.next();) {
    all.emplace_back(rows.text(0), rows.text(1));
  }
  return all;
}

ApiResult<void> check_no_session_has(Database& database, const std::string& caller,
                                     const std::string& workspace,
                                     const std::string& writers_session, bool is_starting) {
  Rows row = database.query(
      "SELECT name FROM open_sessions "
      "WHERE caller = ? AND workspace = ? AND name <> ? AND has_started >= ?",
      {caller, workspace, writers_session, is_starting ? 1 : 0});
  if (!row.next()) {
    return {};
  }
  return api_error(ApiErrorCode::kWorkspaceInUse,
                   fmt::format("The session `{}` has this workspace's files. Change them in a cell "
                               "of that session, or delete the session first.",
                               row.text(0)));
}

tl::unexpected<ApiError> too_many_sessions(std::int64_t limit, bool is_callers_limit) {
  // Sessions are long-lived, so asking again at once is of no use.
  constexpr std::chrono::seconds kPause(30);
  return api_error(
      ApiErrorCode::kSessionCount,
      is_callers_limit
          ? fmt::format("This caller may have {} sessions. Delete one, or let one expire.", limit)
          : "The worker has no room for another session now.",
      passed_cap(limit + 1, limit), limit > 0 ? std::optional(kPause) : std::nullopt);
}

ApiResult<void> check_session_count(Database& database, const std::string& caller,
                                    const Settings& settings) {
  const std::optional<std::int64_t> limit = settings.shared_sessions_per_caller;
  if (limit &&
      database.number("SELECT count(*) FROM open_sessions WHERE caller = ?", {caller}) >= *limit) {
    return too_many_sessions(*limit, true);
  }
  return {};
}

std::optional<Peer> worker_with_room(Database& database, const std::string& caller,
                                     const Settings& settings, const std::string& worker_id) {
  return first_peer(
      database.query("SELECT id, url, public_key FROM workers WHERE id <> ? "
                     "AND (SELECT count(*) FROM open_sessions WHERE owner = id) < ? "
                     "AND (SELECT count(*) FROM open_sessions WHERE owner = id AND caller = ?) < ? "
                     "ORDER BY random() LIMIT 1",
                     {worker_id, settings.sessions, caller, settings.sessions_per_caller}));
}

bool open_session(Database& database, const JobRequest& request, const SessionOpening& opening,
                  const std::string& worker_id) {
  const std::string& caller = request.caller->name;
  const std::string& name = request.session;
  if (session_elsewhere(database, caller, name, worker_id) ||
      find_session(database, caller, name).value_or(StoredSession()).cells !=
          opening.earlier_cells) {
    return false;
  }
  const std::string workspace = workspace_for(request);
  if (workspace == own_workspace(name)) {
    StoredWorkspace::open_for_session(database, *request.caller, name);
  }
  close_session(database, caller, name, worker_id);
  database.run("INSERT INTO open_sessions VALUES (?, ?, ?, ?, 0, ?)",
               {caller, name, worker_id, workspace, opening.description});
  return true;
}

// A cell that is interrupted has passed its check. The verdict of a denied one is corrected later.
void record_cell(Database& database, const OpenRecord& record, const SessionSettings& settings,
                 std::int64_t cell) {
  const auto or_null = [](const auto& number) {
    return number ? SqlValue(static_cast<std::int64_t>(*number)) : SqlValue();
  };
  database.run("UPDATE records SET cell = ?, verdict = 'allow' WHERE id = ?", {cell, record.id});
  database.run(
      "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULL) ON CONFLICT (caller, name) "
      "DO UPDATE SET record = ?1, memory_bytes = ?4, seed = ?5, keeps_files = ?6, "
      "renamed_workspace = NULL",
      {record.id, record.caller, record.session, or_null(settings.memory_bytes),
       or_null(settings.seed), settings.keeps_files ? 1 : 0});
  if (!record.workspace.empty()) {
    database.run(
        "UPDATE open_sessions SET has_started = 1 WHERE caller = ? AND name = ? AND has_started = "
        "0",
        {record.caller, record.session});
  }
}

void describe_session(Database& database, const OpenRecord& record,
                      const std::string& description) {
  database.run("UPDATE open_sessions SET description = ? WHERE caller = ? AND name = ?",
               {description, record.caller, record.session});
}

bool close_session(Database& database, const std::string& caller, const std::string& name,
                   const std::string& worker_id) {
  Rows closed = database.query(
      "DELETE FROM open_sessions WHERE caller = ? AND name = ? AND owner = ? RETURNING 1",
      {caller, name, worker_id});
  // To its end, where SQLite commits it if there is no transaction.
  return closed.next() && !closed.next();
}

void remove_session_files(Database& database, const std::string& caller, const std::string& name) {
  database.run("DELETE FROM workspaces WHERE caller = ? AND name = ?",
               {caller, own_workspace(name)});
}

void forget_session(Database& database, const std::string& caller, const std::string& name) {
  database.run("DELETE FROM sessions WHERE caller = ? AND name = ?", {caller, name});
  remove_session_files(database, caller, name);
}

}  // namespace snipgate::worker
