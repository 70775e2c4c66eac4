#include "worker/store/import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <filesystem>

#include "worker/config/identifier.h"
#include "worker/config/state_folder.h"
#include "worker/store/postgres_database.h"
#include "worker/store/schema.h"
#include "worker/store/sqlite_database.h"

namespace snipgate::worker {
namespace {

// Inserts rows many at a time, since each statement is a round trip.
class BulkInsert {
 public:
  BulkInsert(Database& database, std::string table)
      : database_(database), table_(std::move(table)) {}

  void add(const Rows& row) {
    constexpr std::size_t kMaxRows = 200;
    constexpr std::size_t kMaxBytes = std::size_t{4} << 20U;
    for (int column = 0; column < row.columns(); ++column) {
      const SqlValue value = row.value(column);
      if (std::holds_alternative<std::string_view>(value) || std::holds_alternative<Blob>(value)) {
        values_.emplace_back(texts_.emplace_back(row.text(column)));
        bytes_ += texts_.back().size();
      } else {
        values_.push_back(value);
      }
    }
    rows_.push_back(fmt::format("({})", fmt::join(std::string(row.columns(), '?'), ", ")));
    if (rows_.size() >= kMaxRows || bytes_ >= kMaxBytes) {
      flush();
    }
  }

  void flush() {
    if (!rows_.empty()) {
      database_.execute(fmt::format("INSERT INTO {} VALUES {}", table_, fmt::join(rows_, ", ")),
                        values_);
    }
    rows_.clear();
    values_.clear();
    texts_.clear();
    bytes_ = 0;
  }

 private:
  Database& database_;
  const std::string table_;
  std::vector<std::string> rows_;
  std::vector<SqlValue> values_;
  std::deque<std::string> texts_;
  std::size_t bytes_ = 0;
};

// Copies one store. Its ids follow those that the target has, so the first store keeps its own.
class StoreCopy {
 public:
  StoreCopy(Database& source, Database& target)
      : source_(source),
        target_(target),
        last_record_(target.number("SELECT max(id) FROM records")),
        last_workspace_(target.number("SELECT max(id) FROM workspaces")) {}

  std::string run() {
    if (has_record("max") && has_last_ending()) {
      return "it was imported before\n";
    }
    if (has_record("min") || has_record("max")) {
      throw StoreError(
          "it was imported before, and a worker has used it since, so its budgets and workspaces "
          "would count twice; `snipgate records --state` still reads it");
    }
    merge_budgets();
    settle_workspace_names();
    const std::int64_t workspaces = copy("workspaces", "id", last_workspace_,
                                         "caller, name, runs, used_ms, open_jobs, expires_ms");
    const std::int64_t files = copy("files", "workspace", last_workspace_, "name, sha256, content");
    // Their owner is gone, so the first worker to look closes those that are open.
    const std::int64_t records =
        copy("records", "id", last_record_,
             "caller, job_id, fingerprint, route, workspace, profile, policy_digest, verdict, "
             "received_ms, started_ms, finished_ms, allowed_ms, approver, status, error_type, "
             "outcome, session, cell, owner");
    copy("orders", "record", last_record_,
         "source_bytes, source_sha256, source, supplies, findings");
    const std::int64_t answers = copy("answers", "record", last_record_, "caller, stored_ms, body");
    const std::int64_t held = copy("held_runs", "record", last_record_,
                                   "approval_id, expires_ms, needs_state, shown, request");
    merge_sessions();
    for (const char* table : {"records", "workspaces"}) {
      // Not below the ids that were given out, even if their rows have been deleted.
      target_.run(
          fmt::format("SELECT setval('{0}_id_seq', greatest(max(id), "
                      "(SELECT last_value FROM {0}_id_seq))) FROM {0}",
                      table));
    }
    return fmt::format("records {}, answers {}, workspaces {}, files {}, held runs {}\n{}", records,
                       answers, workspaces, files, held, renamings_);
  }

 private:
  // `end` is "min" for the source's first record, and "max" for its last.
  bool has_record(std::string_view end) {
    Rows row = source_.query(fmt::format(
        "SELECT caller, job_id, received_ms FROM records WHERE id = (SELECT {}(id) FROM records)",
        end));
    return row.next() &&
           target_.number(
               "SELECT 1 FROM records WHERE caller = ? AND job_id = ? AND received_ms = ?",
               {row.value(0), row.value(1), row.value(2)}) != 0;
  }

  // A worker can end a job, such as a held one, without adding a record.
  bool has_last_ending() {
    Rows row = source_.query(
        "SELECT caller, job_id, finished_ms FROM records WHERE finished_ms IS NOT NULL "
        "ORDER BY finished_ms DESC LIMIT 1");
    return !row.next() ||
           target_.number(
               "SELECT 1 FROM records WHERE caller = ? AND job_id = ? AND finished_ms = ?",
               {row.value(0), row.value(1), row.value(2)}) != 0;
  }

  std::int64_t copy(std::string_view table, std::string_view key, std::int64_t offset,
                    std::string_view columns) {
    BulkInsert insert(target_, fmt::format("{} ({}, {})", table, key, columns));
    std::int64_t count = 0;
    for (Rows rows =
             source_.query(fmt::format("SELECT {} + ?, {} FROM {}", key, columns, table), {offset});
         rows.next(); ++count) {
      insert.add(rows);
    }
    insert.flush();
    return count;
  }

  // What a caller has spent on one day adds up. The answers' bytes are counted as they come.
  void merge_budgets() {
    for (Rows row =
             source_.query("SELECT caller, rested_us, day, runs, recorded_bytes FROM budgets");
         row.next();) {
      target_.run(
          "INSERT INTO budgets AS old VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (caller) DO UPDATE "
          "SET rested_us = greatest(old.rested_us, ?2), day = greatest(old.day, ?3), "
          "runs = old.runs * (old.day >= ?3)::integer + ?4 * (?3 >= old.day)::integer, "
          "recorded_bytes = old.recorded_bytes * (old.day >= ?3)::integer + "
          "?5 * (?3 >= old.day)::integer",
          {row.value(0), row.value(1), row.value(2), row.value(3), row.value(4)});
    }
  }

  std::string free_name(const std::string& caller, const std::string& name) {
    constexpr std::size_t kRoomForNumber = 8;
    constexpr std::string_view kIsTaken = "SELECT 1 FROM workspaces WHERE caller = ? AND name = ?";
    for (int number = 2;; ++number) {
      std::string other =
          fmt::format("{}.{}", name.substr(0, kMaxIdentifierLength - kRoomForNumber), number);
      if (source_.number(kIsTaken, {caller, other}) + target_.number(kIsTaken, {caller, other}) ==
          0) {
        return other;
      }
    }
  }

  // Of two with one name, the one that was used last keeps it, unless the other is in use now. This
  // gives the side that must take another, or null if the name is not taken.
  Database* side_to_rename(const std::string& caller, const std::string& name) {
    Rows ours =
        source_.query("SELECT open_jobs, expires_ms FROM workspaces WHERE caller = ? AND name = ?",
                      {caller, name});
    Rows theirs = target_.query(
        "SELECT open_jobs + (SELECT count(*) FROM open_sessions WHERE caller = ?1 "
        "AND workspace = ?2), expires_ms FROM workspaces WHERE caller = ?1 AND name = ?2",
        {caller, name});
    if (!ours.next() || !theirs.next()) {
      return nullptr;
    }
    if (ours.number(0) > 0 && theirs.number(0) > 0) {
      throw StoreError(fmt::format(
          "the workspace `{}` of the caller `{}` has jobs that have not ended, both here and "
          "in the database; start this store's worker, and end them",
          name, caller));
    }
    return theirs.number(0) > 0 || (ours.number(0) == 0 && ours.number(1) <= theirs.number(1))
               ? &source_
               : &target_;
  }

  void settle_workspace_names() {
    for (const std::string& caller : source_.texts("SELECT DISTINCT caller FROM workspaces")) {
      for (const std::string& name :
           source_.texts("SELECT name FROM workspaces WHERE caller = ?", {caller})) {
        if (Database* side = side_to_rename(caller, name)) {
          rename_workspace(*side, caller, name);
        }
      }
    }
  }

  // A session's own files become a workspace, since no session can have them.
  void rename_workspace(Database& side, const std::string& caller, const std::string& name) {
    const bool is_sessions = name.starts_with('/');
    const std::string shown = name.substr(is_sessions ? 1 : 0);
    const std::string other = free_name(caller, shown);
    side.run("UPDATE workspaces SET name = ?3 WHERE caller = ?1 AND name = ?2",
             {caller, name, other});
    side.run(
        "UPDATE sessions SET renamed_workspace = ?3 WHERE caller = ?1 AND "
        "coalesce(renamed_workspace, (SELECT workspace FROM records WHERE id = record)) = ?2",
        {caller, name, other});
    renamings_ +=
        fmt::format("  `{}` had two {} called `{}`; {} files are now in the workspace `{}`\n",
                    caller, is_sessions ? "sessions" : "workspaces", shown,
                    &side == &source_ ? "this store's" : "the other's", other);
  }

  // Of two with one name, the one with the later cell stays, unless the other is open now.
  void merge_sessions() {
    for (Rows row =
             source_.query("SELECT record + ?, caller, name, memory_bytes, seed, keeps_files, "
                           "renamed_workspace FROM sessions",
                           {last_record_});
         row.next();) {
      target_.run(
          "INSERT INTO sessions AS old VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) "
          "ON CONFLICT (caller, name) DO UPDATE SET record = ?1, memory_bytes = ?4, seed = ?5, "
          "keeps_files = ?6, renamed_workspace = ?7 "
          "WHERE (SELECT received_ms FROM records WHERE id = ?1) > "
          "(SELECT received_ms FROM records WHERE id = old.record) "
          "AND NOT EXISTS (SELECT 1 FROM open_sessions WHERE caller = ?2 AND name = ?3)",
          {row.value(0), row.value(1), row.value(2), row.value(3), row.value(4), row.value(5),
           row.value(6)});
    }
  }

  Database& source_;
  Database& target_;
  const std::int64_t last_record_;
  const std::int64_t last_workspace_;
  std::string renamings_;
};

std::string import_store(const std::string& given, Database& target) {
  std::error_code ignored;
  const std::string path =
      std::filesystem::is_directory(given, ignored) ? store_path(given) : given;
  if (!std::filesystem::exists(path, ignored)) {
    throw StoreError(path + " does not exist");
  }
  const auto lock = lock_out_worker(path);
  if (!lock) {
    throw StoreError(lock.error());
  }
  SqliteDatabase source(path, SqliteDatabase::Access::kWrite);
  // Never committed, so the release that wrote the file can still open it.
  const Transaction scratch(source, WholeStore());
  const std::int64_t version = readable_version(source);
  if (version == 0) {
    throw StoreError("no worker has used it");
  }
  source.migrate_from(version);
  return StoreCopy(source, target).run();
}

}  // namespace

tl::expected<std::string, std::string> import_stores(const std::vector<std::string>& paths,
                                                     const PostgresUrl& url) {
  std::string doing = "use " + url.shown;
  try {
    const std::unique_ptr<Database> target = connect_to_postgres(url);
    upgrade_schema(*target);
    Transaction transaction(*target, WholeStore());
    std::string report;
    for (const std::string& path : paths) {
      doing = "import " + path;
      report += fmt::format("{}: {}", path, import_store(path, *target));
    }
    doing = "finish in " + url.shown + ", so run this again";
    transaction.commit();
    return report;
  } catch (const StoreError& error) {
    return tl::unexpected(fmt::format("cannot {}: {}", doing, error.what()));
  }
}

}  // namespace snipgate::worker
