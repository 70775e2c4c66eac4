#include "worker/store/job_store.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <set>

#include "api/render/json.h"
#include "base/sha256.h"
#include "snipgate/render.h"
#include "worker/store/budgets.h"
#include "worker/store/schema.h"
#include "worker/store/workspaces.h"

namespace snipgate::worker {
namespace {

// A workspace is never removed while it has an open job, so a missing one means a damaged store.
StoredWorkspace workspace_of(Database& database, const OpenRecord& record) {
  const auto workspace = StoredWorkspace::find(database, record.caller, record.workspace);
  return workspace ? *workspace : throw StoreError("a job's workspace is missing");
}

// The workspace's files that the snippet can read and the request does not replace, in the form of
// `input_list`.
Json kept_files_for(Database& database, const JobRequest& request) {
  Json kept = Json::array();
  if (request.workspace.empty() || !request.profile->policy().may_use(Capability::kReadFile)) {
    return kept;
  }
  std::set<std::string> replaced;
  for (const Json& it : request.input_list) {
    if (it["variable"].is_null()) {
      replaced.insert(it["name"].get<std::string>());
    }
  }
  const auto workspace = StoredWorkspace::find(database, request.caller->name, request.workspace);
  for (const Json& file : workspace ? workspace->file_list() : Json::array()) {
    if (!replaced.contains(file["name"].get<std::string>())) {
      kept.push_back({{"variable", nullptr}});
      kept.back().update(file);
      kept.back()["kept"] = true;
    }
  }
  return kept;
}

// What the workspace is charged. A run without timings, such as one lost in a crash, is charged its
// whole time limit.
std::optional<std::chrono::milliseconds> time_used(const OpenRecord& record,
                                                   const RunResult& result) {
  if (!record.session.empty()) {
    return std::chrono::milliseconds(0);
  }
  if (!record.time_limit || result.timings.total_ms == 0) {
    return record.time_limit;
  }
  return std::chrono::milliseconds(std::lround(std::ceil(result.timings.run_ms)));
}

// A workspace outlasts the session that has its files, which would not send them again.
std::optional<std::chrono::seconds> workspace_lifetime(const OpenRecord& record) {
  constexpr std::int64_t kMarginSeconds = 60;
  if (record.budget == nullptr) {
    return std::nullopt;
  }
  return std::chrono::seconds(
      std::max(record.budget->workspace_idle_seconds,
               record.session.empty() ? 0 : record.budget->session_idle_seconds + kMarginSeconds));
}

std::string_view verdict_name(bool is_allowed) { return is_allowed ? "allow" : "deny"; }

std::string_view source_to_record(const JobRequest& request, const Report& report) {
  constexpr std::size_t kExcerptBytes = 4096;
  const std::string_view source = request.source;
  const std::size_t limit = request.profile->validator.read_limit();
  const bool is_too_long = source.size() > limit || (!report.findings.empty() &&
                                                     report.findings.front().rule == "source-size");
  std::size_t end = is_too_long ? kExcerptBytes : limit;
  // Half a character would leave an export that is not UTF-8.
  while (end < source.size() && (static_cast<unsigned char>(source[end]) & 0xC0U) == 0x80U) {
    --end;
  }
  return source.substr(0, end);
}

}  // namespace

JobStore::JobStore(const std::string& path, const Settings& settings)
    : settings_(settings), database_(path, Database::Access::kWrite) {
  // Throws for another program's database, before the pragmas change it.
  has_schema(database_);
  // With a write-ahead log, NORMAL loses nothing when the process dies, and at a power cut only
  // what came after the last `flush`.
  database_.script(
      "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
      "PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 33554432;");
  database_.script(settings.sync_seconds == 0 ? "PRAGMA synchronous = FULL"
                                              : "PRAGMA synchronous = NORMAL");
  upgrade_schema(database_);
  write_ahead_log_ = database_.open_log();
}

std::optional<StoredJob> JobStore::find_job(const Principal& caller, const std::string& job_id) {
  const std::lock_guard lock(mutex_);
  Rows row = database_.query(
      "SELECT fingerprint, finished_ms, stored_ms, body "
      "FROM records LEFT JOIN answers ON record = id "
      "WHERE id = (SELECT max(id) FROM records WHERE caller = ? AND job_id = ?)",
      {caller.name, job_id});
  if (!row.next()) {
    return std::nullopt;
  }
  return StoredJob{row.text(0), row.number(1) != 0,
                   row.number(2) != 0 ? std::optional(row.text(3)) : std::nullopt};
}

ApiResult<OpenRecord> JobStore::admit(const JobRequest& request, const Report& report) {
  const Principal& caller = *request.caller;
  const Validator& validator = request.profile->validator;
  const bool is_cell = !request.session.empty();
  OpenRecord record{.caller = caller.name,
                    .job_id = request.job_id,
                    .route = std::string(request.route),
                    .workspace = request.workspace,
                    .received_ms = now_ms(),
                    .charged = is_cell || report.allowed(),
                    .budget = &caller.budget,
                    .session = request.session};
  const std::string hash = sha256_of(request.source);
  const std::string findings = serialise(findings_json(report.findings));
  const std::string input_list = serialise(request.input_list);
  const std::string_view source = source_to_record(request, report);
  // The rest of a record is about this large.
  constexpr std::int64_t kFixedBytes = 512;
  const std::int64_t bytes =
      kFixedBytes + std::ssize(source) + std::ssize(input_list) + std::ssize(findings);
  const std::lock_guard lock(mutex_);
  Transaction transaction(database_);
  ApiResult<void> spent =
      spend_request(database_, caller, bytes, record.charged, record.received_ms);
  if (spent && record.charged && !record.workspace.empty()) {
    spent = StoredWorkspace::open_job(database_, caller, record.workspace, is_cell);
  }
  if (!spent) {
    return tl::unexpected(spent.error());
  }
  database_.run(
      "INSERT INTO records (caller, job_id, fingerprint, route, workspace, profile, policy_digest, "
      "verdict, received_ms, session) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {record.caller, record.job_id, request.fingerprint, record.route, record.workspace,
       request.profile->name, validator.policy_digest(),
       is_cell ? "unchecked" : verdict_name(record.charged), record.received_ms, record.session});
  record.id = database_.number("SELECT last_insert_rowid()");
  database_.run("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?)",
                {record.id, std::ssize(request.source), hash, source, input_list, findings});
  if (report.allowed() && validator.policy()->needs_approval) {
    record_kept_files(record, request,
                      record.files_to_approve.emplace(kept_files_for(database_, request)));
  }
  transaction.commit();
  return record;
}

void JobStore::record_check(OpenRecord& record, const JobRequest& request, bool is_allowed,
                            const std::vector<Finding>& findings) {
  const std::string text = serialise(findings_json(findings));
  const std::lock_guard lock(mutex_);
  Transaction transaction(database_);
  database_.run("UPDATE records SET verdict = ? WHERE id = ?",
                {verdict_name(is_allowed), record.id});
  database_.run("UPDATE orders SET findings = ? WHERE record = ?", {text, record.id});
  spend_record_bytes(database_, record.caller, std::ssize(text));
  if (!is_allowed) {
    database_.run("UPDATE records SET started_ms = NULL, allowed_ms = NULL WHERE id = ?",
                  {record.id});
  } else if (request.profile->policy().needs_approval && !record.files_to_approve) {
    record_kept_files(record, request,
                      record.files_to_approve.emplace(kept_files_for(database_, request)));
  }
  transaction.commit();
  if (!is_allowed) {
    record.time_limit.reset();
  }
}

// A cell that is interrupted has passed its check. `record_check` corrects this for a denied one.
void JobStore::record_cell(const OpenRecord& record, const SessionSettings& settings,
                           std::int64_t cell) {
  const auto or_null = [](const auto& number) {
    return number ? SqlValue(static_cast<std::int64_t>(*number)) : SqlValue();
  };
  database_.run("UPDATE records SET cell = ?, verdict = 'allow' WHERE id = ?", {cell, record.id});
  database_.run("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?)",
                {record.id, record.caller, record.session, or_null(settings.memory_bytes),
                 or_null(settings.seed), std::int64_t{settings.keeps_files ? 1 : 0}});
}

void JobStore::record_kept_files(const OpenRecord& record, const JobRequest& request,
                                 const Json& kept) {
  if (kept.empty()) {
    return;
  }
  Json all = request.input_list;
  all.insert(all.end(), kept.begin(), kept.end());
  database_.run("UPDATE orders SET supplies = ? WHERE record = ?", {serialise(all), record.id});
  spend_record_bytes(database_, record.caller, std::ssize(serialise(kept)));
}

void JobStore::record_approver(const OpenRecord& record, const std::string& approver) {
  const std::lock_guard lock(mutex_);
  database_.run("UPDATE records SET approver = ? WHERE id = ?", {approver, record.id});
}

bool JobStore::has_approved_files(const OpenRecord& record, const JobRequest& request) {
  const std::lock_guard lock(mutex_);
  return record.files_to_approve == kept_files_for(database_, request);
}

ApiResult<void> JobStore::start(OpenRecord& record, const JobRequest& request,
                                std::chrono::milliseconds wanted,
                                const std::vector<SuppliedFile>* files, std::int64_t cell) {
  const std::lock_guard lock(mutex_);
  const ApiResult<std::chrono::milliseconds> left =
      record.workspace.empty() || cell > 0
          ? wanted
          : workspace_of(database_, record).time_left(*record.budget);
  return left.map([&](std::chrono::milliseconds remaining) {
    Transaction transaction(database_);
    if (!record.files_to_approve) {
      record_kept_files(record, request, kept_files_for(database_, request));
    }
    if (files != nullptr) {
      workspace_of(database_, record).replace_files(*files);
    }
    database_.run("UPDATE records SET started_ms = ?, allowed_ms = ? WHERE id = ?",
                  {now_ms(), std::min(wanted, remaining).count(), record.id});
    if (cell > 0) {
      record_cell(record, request.session_settings, cell);
    }
    transaction.commit();
    record.cell = cell;
    record.time_limit = std::min(wanted, remaining);
  });
}

void JobStore::store_response(const OpenRecord& record, const std::string& response) {
  // SQLite's limit on the size of a value.
  constexpr std::size_t kMaxBytes = 999'000'000;
  if (response.size() > kMaxBytes) {
    return;
  }
  if (record.budget != nullptr) {
    const std::int64_t room = (record.budget->answers_mib << 20U) - std::ssize(response);
    while (database_.number("SELECT answer_bytes FROM budgets WHERE caller = ?", {record.caller}) >
           std::max<std::int64_t>(room, 0)) {
      database_.run(
          "DELETE FROM answers WHERE record = (SELECT min(record) FROM answers WHERE caller = ?)",
          {record.caller});
      if (database_.number("SELECT changes()") == 0) {
        break;
      }
    }
  }
  database_.run("INSERT INTO answers VALUES (?, ?, ?, ?)",
                {record.id, record.caller, now_ms(), Blob{response}});
}

void JobStore::finish(const OpenRecord& record, const RunResult& result, const Json& outcome,
                      const std::string& response, bool keeps_id) {
  const std::string outcome_text = serialise(outcome);
  const std::lock_guard lock(mutex_);
  Transaction transaction(database_);
  database_.run(
      "UPDATE records SET finished_ms = ?, status = ?, error_type = ?, outcome = ? WHERE id = ?",
      {now_ms(), status_name(result.status),
       result.error ? SqlValue(result.error->type) : SqlValue(), outcome_text, record.id});
  store_response(record, response);
  // Notices can name the snippet's files, so the caller controls their size and is charged for it.
  for (const std::string& notice : result.notices) {
    spend_record_bytes(database_, record.caller, std::ssize(notice));
  }
  if (!keeps_id) {
    database_.run("UPDATE records SET fingerprint = NULL WHERE id = ?", {record.id});
  }
  if (record.charged && !record.time_limit) {
    refund_run(database_, record.caller, record.received_ms);
  }
  if (record.charged && !record.workspace.empty()) {
    const StoredWorkspace workspace = workspace_of(database_, record);
    if (result.kept_files) {
      workspace.replace_files(*result.kept_files);
    }
    workspace.close_job(time_used(record, result), workspace_lifetime(record));
  }
  transaction.commit();
}

std::vector<OpenRecord> JobStore::unfinished() {
  const std::lock_guard lock(mutex_);
  std::vector<OpenRecord> all;
  for (Rows rows = database_.query("SELECT id, caller, job_id, route, workspace, received_ms, "
                                   "verdict = 'allow' OR session != '', allowed_ms, session, cell "
                                   "FROM records WHERE finished_ms IS NULL");
       rows.next();) {
    all.push_back({rows.number(0), rows.text(1), rows.text(2), rows.text(3), rows.text(4),
                   rows.number(5), rows.number(6) != 0});
    all.back().session = rows.text(8);
    all.back().cell = rows.number(9);
    if (rows.number(7) > 0) {
      all.back().time_limit = std::chrono::milliseconds(rows.number(7));
    }
  }
  return all;
}

std::vector<SuppliedFile> JobStore::files(const OpenRecord& record) {
  const std::lock_guard lock(mutex_);
  return workspace_of(database_, record).files();
}

Json JobStore::workspaces(const Principal& caller) {
  const std::lock_guard lock(mutex_);
  return StoredWorkspace::describe_all(database_, caller);
}

ApiResult<Json> JobStore::workspace(const Principal& caller, const std::string& name, bool remove) {
  const std::lock_guard lock(mutex_);
  const auto workspace = StoredWorkspace::find(database_, caller.name, name);
  if (!workspace) {
    return api_error(ApiErrorCode::kNotFound, "This caller has no such workspace.");
  }
  Json fields = workspace->describe(caller.budget, true);
  return (remove ? workspace->remove() : ApiResult<void>()).map([&] { return std::move(fields); });
}

std::optional<ApiResult<std::string>> JobStore::workspace_file(const Principal& caller,
                                                               const std::string& name,
                                                               const std::string& path) {
  const std::lock_guard lock(mutex_);
  const auto workspace = StoredWorkspace::find(database_, caller.name, name);
  if (!workspace) {
    return std::nullopt;
  }
  std::optional<std::string> content = workspace->file(path);
  return content ? ApiResult<std::string>(*std::move(content))
                 : api_error(ApiErrorCode::kNotFound, "The workspace has no such file.");
}

std::optional<StoredSession> JobStore::find_session(const Principal& caller,
                                                    const std::string& name) {
  const std::lock_guard lock(mutex_);
  Rows row = database_.query(
      "SELECT profile, workspace, memory_bytes, ifnull(seed, -1), keeps_files, cell "
      "FROM sessions JOIN records ON record = id WHERE sessions.caller = ? AND name = ?",
      {caller.name, name});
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

void JobStore::forget_session(const Principal& caller, const std::string& name) {
  const std::lock_guard lock(mutex_);
  database_.run("DELETE FROM sessions WHERE caller = ? AND name = ?", {caller.name, name});
}

void JobStore::clean_up() {
  const std::int64_t now = now_ms();
  const std::lock_guard lock(mutex_);
  if (database_.has_failed()) {
    database_.test_write();
  }
  StoredWorkspace::remove_expired(database_);
  // Only the oldest are looked at, so this takes no longer in a large store.
  database_.run(
      "DELETE FROM answers WHERE record IN (SELECT record FROM "
      "(SELECT record, stored_ms FROM answers ORDER BY record LIMIT 500) WHERE stored_ms < ?)",
      {now - settings_.answer_seconds * 1000});
  if (settings_.record_days > 0) {
    database_.run(
        "DELETE FROM records WHERE id IN (SELECT id FROM "
        "(SELECT id, finished_ms FROM records ORDER BY id LIMIT 500) WHERE finished_ms < ?)",
        {now - settings_.record_days * 86'400'000});
  }
  if (Clock::now() >= next_checkpoint_) {
    database_.run("PRAGMA wal_checkpoint(PASSIVE)");
    next_checkpoint_ = deadline_in(std::chrono::seconds(settings_.sync_seconds));
  }
}

// A checkpoint syncs the log only if it has pages to copy, and an open reader leaves it none.
void JobStore::flush() {
  const int changes = database_.committed_changes();
  if (changes == flushed_changes_) {
    return;
  }
  flush_failed_ = fdatasync(write_ahead_log_.get()) != 0;
  if (flush_failed_) {
    throw StoreError("the store cannot be flushed to disk: " + error_text(errno));
  }
  flushed_changes_ = changes;
}

}  // namespace snipgate::worker
