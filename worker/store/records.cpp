#include "worker/store/records.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "api/render/json.h"
#include "base/csv.h"
#include "snipgate/render.h"
#include "worker/job_result.h"
#include "worker/store/postgres_database.h"
#include "worker/store/schema.h"
#include "worker/store/store.h"
#include "worker/store/stored_json.h"

namespace snipgate::worker {
namespace {

constexpr std::string_view kRecordFilter =
    "(?1 = '' OR caller = ?1) AND (?2 = '' OR job_id = ?2) AND (?3 = '' OR status = ?3) "
    "AND received_ms >= ?4 AND received_ms < ?5";

// Has every field, even for a job that has not ended. A null row gives a blank record, for the
// header of the CSV.
Json record_of(const Rows* row) {
  const auto text = [row](int column) { return row != nullptr ? row->text(column) : ""; };
  const auto number = [row](int column) { return row != nullptr ? row->number(column) : 0; };
  const auto list = [&](int column) { return row != nullptr ? stored_json(text(column)) : Json(); };
  Json record = {{"version", kDocumentVersion},
                 {"id", number(0)},
                 {"caller", text(1)},
                 {"job_id", text(2)},
                 {"route", text(3)},
                 {"workspace", text_or_null(text(4))},
                 {"received", moment_json(time_from_ms(number(5)))},
                 {"started", moment_json(time_from_ms(number(6)))},
                 {"finished", moment_json(time_from_ms(number(7)))},
                 {"profile", text(8)},
                 {"policy_digest", text(9)},
                 {"source", text(10)},
                 {"source_bytes", number(11)},
                 {"source_sha256", text(12)},
                 {"inputs", list(13)},
                 {"verdict", text(14)},
                 {"findings", list(15)},
                 {"approver", text_or_null(text(16))},
                 {"status", text_or_null(text(17))},
                 {"error_type", text_or_null(text(18))}};
  static const Json kNoOutcome = outcome_json({}, "");
  // Defaults come first: an older record lacks the newer fields, and each CSV line needs them all.
  record.update(kNoOutcome);
  if (!text(19).empty()) {
    record.update(stored_json(text(19)));
  }
  record["session"] = text_or_null(text(20));
  record["cell"] = number(21) > 0 ? Json(number(21)) : Json();
  return record;
}

std::string csv_line(const Json& record, bool is_header) {
  std::vector<std::string> cells;
  for (const auto& [key, value] : record.items()) {
    const std::string cell = value.is_null()     ? ""
                             : value.is_string() ? value.get<std::string>()
                                                 : value.dump();
    cells.push_back(is_header ? key : cell);
  }
  return spreadsheet_csv_line(cells);
}

std::string text_line(const std::vector<std::string>& cells) {
  return printable(fmt::format("{:>6}  {:24}  {:12}  {:32}  {:10}  {}", cells[0], cells[1],
                               cells[2], cells[3], cells[4], cells[5])) +
         "\n";
}

std::string text_of_record(const Json& record) {
  std::string outcome =
      record["status"].is_null() ? "(not ended)" : record["status"].get<std::string>();
  if (!record["error_type"].is_null()) {
    outcome += fmt::format(" ({})", record["error_type"].get<std::string>());
  }
  for (const Json& finding : record["findings"]) {
    if (finding.value("severity", "") == "error") {
      outcome += fmt::format(" ({})", finding.value("rule", ""));
      break;
    }
  }
  return text_line({record["id"].dump(), record["received"], record["caller"], record["job_id"],
                    record["profile"], outcome});
}

std::string header_for(std::string_view format) {
  if (format == "text") {
    return text_line({"id", "received", "caller", "job", "profile", "outcome"});
  }
  if (format == "json") {
    return fmt::format(R"({{"version":{},"records":[)", kDocumentVersion);
  }
  return format == "csv" ? csv_line(record_of(nullptr), true) : "";
}

std::string format_record(const Json& record, std::string_view format, bool is_first) {
  if (format == "text") {
    return text_of_record(record);
  }
  if (format == "csv") {
    return csv_line(record, false);
  }
  return (format == "json" && !is_first ? "," : "") + serialise(record);
}

std::optional<std::int64_t> parse_time_ms(const std::string& text, std::int64_t fallback) {
  if (text.empty()) {
    return fallback;
  }
  SqliteDatabase calendar(":memory:", SqliteDatabase::Access::kRead);
  Rows row = calendar.query(
      "SELECT round((julianday(?1) - 2440587.5) * 86400000) "
      "WHERE ?1 GLOB '[0-9][0-9][0-9][0-9]-*' AND julianday(?1) IS NOT NULL",
      {text});
  return row.next() ? std::optional(row.number(0)) : std::nullopt;
}

std::optional<std::string> write_records(Database& database, const RecordFilter& filter,
                                         std::string_view format,
                                         const std::function<bool(std::string_view)>& sink) {
  const auto since = parse_time_ms(filter.since, 0);
  const auto until = parse_time_ms(filter.until, INT64_MAX);
  if (!since || !until) {
    return fmt::format("`{}` is not a time; write it as 2026-01-31 or 2026-01-31T12:00:00Z",
                       since ? filter.until : filter.since);
  }
  const std::int64_t version = readable_version(database);
  const std::int64_t newest = version > 0 ? database.number("SELECT max(id) FROM records") : 0;
  std::int64_t after =
      filter.last == 0 || newest == 0
          ? 0
          : database.number(
                fmt::format("SELECT id FROM records WHERE {} AND id <= ?6 "
                            "ORDER BY id DESC LIMIT 1 OFFSET ?7",
                            kRecordFilter),
                {filter.caller, filter.job_id, filter.status, *since, *until, newest, filter.last});
  // Only a worker upgrades a store, and version 1 has no cells.
  const std::string next_records = fmt::format(
      "SELECT id, caller, job_id, route, workspace, received_ms, started_ms, finished_ms, "
      "profile, policy_digest, source, source_bytes, source_sha256, supplies, verdict, "
      "findings, approver, status, error_type, outcome, {} FROM records JOIN orders ON record = id "
      "WHERE {} AND id > ?6 AND id <= ?7 AND record > ?6 ORDER BY id LIMIT 100",
      version > 1 ? "session, cell" : "'', 0", kRecordFilter);
  bool wanted = sink(header_for(format));
  // In batches: a query left open while a pager waits would keep the write-ahead log from
  // shrinking.
  for (bool is_first = true; wanted && after < newest;) {
    std::string batch;
    for (Rows rows = database.query(next_records, {filter.caller, filter.job_id, filter.status,
                                                   *since, *until, after, newest});
         rows.next(); is_first = false) {
      batch += format_record(record_of(&rows), format, is_first);
      after = rows.number(0);
    }
    if (batch.empty()) {
      break;
    }
    wanted = sink(batch);
  }
  if (wanted && format == "json") {
    sink("]}\n");
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> export_records(const StoreAddress& store, const RecordFilter& filter,
                                          std::string_view format,
                                          const std::function<bool(std::string_view)>& sink) {
  if (!store.url && access(store.path.c_str(), R_OK) != 0) {
    return fmt::format("cannot read {}: {}; --state names a worker's folder", store.path,
                       error_text(errno));
  }
  try {
    const std::unique_ptr<Database> database =
        store.url ? connect_to_postgres(*store.url)
                  : std::make_unique<SqliteDatabase>(store.path, SqliteDatabase::Access::kRead);
    // A mistyped database must not pass for one in which nothing has run.
    if (store.url && readable_version(*database) == 0) {
      throw StoreError("no worker has used it");
    }
    return write_records(*database, filter, format, sink);
  } catch (const StoreError& error) {
    return fmt::format("cannot read {}: {}", store.shown(), error.what());
  }
}

}  // namespace snipgate::worker
