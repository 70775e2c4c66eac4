#include "worker/store/job_store.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <set>

#include "analyzer/policy/policy.h"
#include "api/render/json.h"
#include "base/sha256.h"
#include "snipgate/render.h"
#include "worker/store/budgets.h"
#include "worker/store/schema.h"
#include "worker/store/workspaces.h"

namespace snipgate::worker {
namespace {

// Throws for a store that lacks it: a workspace cannot go while a job is open in it.
KeptWorkspace workspace_of(Database& database, const Entry& entry) {
  const auto workspace = KeptWorkspace::find(database, entry.caller, entry.workspace);
  return workspace ? *workspace : throw StoreError("a job's workspace is missing");
}

// The files of its workspace that the snippet can read and the order does not replace, in the form
// of its `supplies`.
Json kept_files_for(Database& database, const Order& order) {
  Json kept = Json::array();
  if (order.workspace.empty() || !order.offer->validator.policy()->may_use(Capability::kReadFile)) {
    return kept;
  }
  std::set<std::string> replaced;
  for (const Json& it : order.supplies) {
    if (it["variable"].is_null()) {
      replaced.insert(it["name"].get<std::string>());
    }
  }
  const auto workspace = KeptWorkspace::find(database, order.caller->name, order.workspace);
  for (const Json& file : workspace ? workspace->file_list() : Json::array()) {
    if (!replaced.contains(file["name"].get<std::string>())) {
      kept.push_back({{"variable", nullptr}});
      kept.back().update(file);
      kept.back()["kept"] = true;
    }
  }
  return kept;
}

// A run whose end nobody saw is charged all the time that it was given.
std::optional<std::chrono::milliseconds> time_used(const Entry& entry, const RunResult& result) {
  if (!entry.allowed || result.timings.total_ms == 0) {
    return entry.allowed;
  }
  return std::chrono::milliseconds(std::lround(std::ceil(result.timings.run_ms)));
}

std::string_view source_to_record(const Order& order, const Report& report) {
  constexpr std::size_t kExcerpt = 4096;
  const bool is_too_long =
      !report.findings.empty() && report.findings.front().rule == "source-size";
  const std::string_view source = order.source;
  std::size_t end = is_too_long ? kExcerpt : order.offer->validator.read_limit();
  // Half a character would leave an export that is not UTF-8.
  while (end < source.size() && (static_cast<unsigned char>(source[end]) & 0xC0U) == 0x80U) {
    --end;
  }
  return source.substr(0, end);
}

}  // namespace

Ledger::Ledger(const std::string& path, const Settings& settings)
    : settings_(settings), database_(path, Database::Access::kWrite) {
  // Before anything is changed.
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

std::optional<EarlierJob> Ledger::earlier(const Principal& caller, const std::string& job_id) {
  const std::lock_guard lock(mutex_);
  Rows row = database_.query(
      "SELECT fingerprint, finished_ms, stored_ms, body "
      "FROM records LEFT JOIN answers ON record = id "
      "WHERE id = (SELECT max(id) FROM records WHERE caller = ? AND job_id = ?)",
      {caller.name, job_id});
  if (!row.next()) {
    return std::nullopt;
  }
  return EarlierJob{row.text(0), row.number(1) != 0,
                    row.number(2) != 0 ? std::optional(row.text(3)) : std::nullopt};
}

Granted<Entry> Ledger::admit(const Order& order, const Report& report) {
  const Principal& caller = *order.caller;
  const Validator& validator = order.offer->validator;
  Entry entry{.caller = caller.name,
              .job_id = order.job_id,
              .route = std::string(order.route),
              .workspace = order.workspace,
              .received_ms = now_ms(),
              .charged = report.allowed(),
              .budget = &caller.budget};
  const std::string hash = sha256_of(order.source);
  const std::string findings = serialise(findings_json(report.findings));
  const std::string supplies = serialise(order.supplies);
  const std::string_view source = source_to_record(order, report);
  // The rest of a record is about this large.
  constexpr std::int64_t kFixedBytes = 512;
  const std::int64_t bytes =
      kFixedBytes + std::ssize(source) + std::ssize(supplies) + std::ssize(findings);
  const std::lock_guard lock(mutex_);
  Transaction transaction(database_);
  Granted<void> spent = spend_request(database_, caller, bytes, entry.charged, entry.received_ms);
  if (spent && entry.charged && !entry.workspace.empty()) {
    spent = KeptWorkspace::open_job(database_, caller, entry.workspace);
  }
  if (!spent) {
    return tl::unexpected(spent.error());
  }
  database_.run(
      "INSERT INTO records (caller, job_id, fingerprint, route, workspace, profile, policy_digest, "
      "verdict, received_ms) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {entry.caller, entry.job_id, order.fingerprint, entry.route, entry.workspace,
       order.offer->name, validator.policy_digest(),
       std::string_view(entry.charged ? "allow" : "deny"), entry.received_ms});
  entry.record = database_.number("SELECT last_insert_rowid()");
  database_.run("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?)",
                {entry.record, std::ssize(order.source), hash, source, supplies, findings});
  if (entry.charged && validator.policy()->needs_approval) {
    record_kept_files(entry, order,
                      entry.files_to_approve.emplace(kept_files_for(database_, order)));
  }
  transaction.commit();
  return entry;
}

void Ledger::record_kept_files(const Entry& entry, const Order& order, const Json& kept) {
  if (kept.empty()) {
    return;
  }
  Json all = order.supplies;
  all.insert(all.end(), kept.begin(), kept.end());
  database_.run("UPDATE orders SET supplies = ? WHERE record = ?", {serialise(all), entry.record});
  spend_record_bytes(database_, entry.caller, std::ssize(serialise(kept)));
}

void Ledger::note_approver(const Entry& entry, const std::string& approver) {
  const std::lock_guard lock(mutex_);
  database_.run("UPDATE records SET approver = ? WHERE id = ?", {approver, entry.record});
}

bool Ledger::has_approved_files(const Entry& entry, const Order& order) {
  const std::lock_guard lock(mutex_);
  return entry.files_to_approve == kept_files_for(database_, order);
}

Granted<void> Ledger::start(Entry& entry, const Order& order, std::chrono::milliseconds wanted,
                            const std::vector<SuppliedFile>* files) {
  const std::lock_guard lock(mutex_);
  const Granted<std::chrono::milliseconds> left =
      entry.workspace.empty() ? wanted : workspace_of(database_, entry).time_left(*entry.budget);
  return left.map([&](std::chrono::milliseconds most) {
    Transaction transaction(database_);
    if (!entry.files_to_approve) {
      record_kept_files(entry, order, kept_files_for(database_, order));
    }
    if (files != nullptr) {
      workspace_of(database_, entry).replace_files(*files);
    }
    database_.run("UPDATE records SET started_ms = ?, allowed_ms = ? WHERE id = ?",
                  {now_ms(), std::min(wanted, most).count(), entry.record});
    transaction.commit();
    entry.allowed = std::min(wanted, most);
  });
}

void Ledger::store_answer(const Entry& entry, const std::string& answer) {
  // SQLite takes no longer value.
  constexpr std::size_t kLongest = 999'000'000;
  if (answer.size() > kLongest) {
    return;
  }
  if (entry.budget != nullptr) {
    const std::int64_t room = (entry.budget->answers_mib << 20U) - std::ssize(answer);
    while (database_.number("SELECT answer_bytes FROM budgets WHERE caller = ?", {entry.caller}) >
           std::max<std::int64_t>(room, 0)) {
      database_.run(
          "DELETE FROM answers WHERE record = (SELECT min(record) FROM answers WHERE caller = ?)",
          {entry.caller});
      if (database_.number("SELECT changes()") == 0) {
        break;
      }
    }
  }
  database_.run("INSERT INTO answers VALUES (?, ?, ?, ?)",
                {entry.record, entry.caller, now_ms(), Blob{answer}});
}

void Ledger::finish(const Entry& entry, const RunResult& result, const Account& account,
                    bool binding) {
  const std::string outcome = serialise(account.outcome);
  const std::lock_guard lock(mutex_);
  Transaction transaction(database_);
  database_.run(
      "UPDATE records SET finished_ms = ?, status = ?, error_type = ?, outcome = ? WHERE id = ?",
      {now_ms(), status_name(result.status), result.error ? Cell(result.error->type) : Cell(),
       outcome, entry.record});
  store_answer(entry, account.answer);
  // They can name the snippet's files, so the caller chooses their size.
  for (const std::string& notice : result.notices) {
    spend_record_bytes(database_, entry.caller, std::ssize(notice));
  }
  if (!binding) {
    database_.run("UPDATE records SET fingerprint = NULL WHERE id = ?", {entry.record});
  }
  if (entry.charged && !entry.allowed) {
    refund_run(database_, entry.caller, entry.received_ms);
  }
  if (entry.charged && !entry.workspace.empty()) {
    const KeptWorkspace workspace = workspace_of(database_, entry);
    if (result.kept_files) {
      workspace.replace_files(*result.kept_files);
    }
    workspace.close_job(
        time_used(entry, result),
        entry.budget != nullptr
            ? std::optional(std::chrono::seconds(entry.budget->workspace_idle_seconds))
            : std::nullopt);
  }
  transaction.commit();
}

std::vector<Entry> Ledger::unfinished() {
  const std::lock_guard lock(mutex_);
  std::vector<Entry> all;
  for (Rows rows = database_.query("SELECT id, caller, job_id, route, workspace, received_ms, "
                                   "verdict = 'allow', allowed_ms "
                                   "FROM records WHERE finished_ms IS NULL");
       rows.next();) {
    all.push_back({rows.number(0), rows.text(1), rows.text(2), rows.text(3), rows.text(4),
                   rows.number(5), rows.number(6) != 0});
    if (rows.number(7) > 0) {
      all.back().allowed = std::chrono::milliseconds(rows.number(7));
    }
  }
  return all;
}

std::vector<SuppliedFile> Ledger::files(const Entry& entry) {
  const std::lock_guard lock(mutex_);
  return workspace_of(database_, entry).files();
}

Json Ledger::workspaces(const Principal& caller) {
  const std::lock_guard lock(mutex_);
  return KeptWorkspace::describe_all(database_, caller);
}

Granted<Json> Ledger::workspace(const Principal& caller, const std::string& name, bool remove) {
  const std::lock_guard lock(mutex_);
  const auto workspace = KeptWorkspace::find(database_, caller.name, name);
  if (!workspace) {
    return refuse(Refused::kNotFound, "This caller has no such workspace.");
  }
  Json fields = workspace->describe(caller.budget, true);
  return (remove ? workspace->remove() : Granted<void>()).map([&] { return std::move(fields); });
}

void Ledger::tidy() {
  const std::int64_t now = now_ms();
  const std::lock_guard lock(mutex_);
  if (database_.has_failed()) {
    database_.try_a_write();
  }
  KeptWorkspace::remove_expired(database_);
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
void Ledger::flush() {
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
