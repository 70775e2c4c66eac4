#include "worker/store/records.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "api/render/json.h"
#include "base/csv.h"
#include "snipgate/render.h"
#include "worker/config/state_folder.h"
#include "worker/job_result.h"
#include "worker/store/schema.h"

namespace snipgate::worker {
namespace {

#define SNIPGATE_RECORD_FILTER                                                          \
  "(?1 = '' OR caller = ?1) AND (?2 = '' OR job_id = ?2) AND (?3 = '' OR status = ?3) " \
  "AND received_ms >= ?4 AND received_ms < ?5"

#define SNIPGATE_NEXT_RECORD(cell_columns)                                              \
  "SELECT id, caller, job_id, route, workspace, received_ms, started_ms, finished_ms, " \
  "profile, policy_digest, source, source_bytes, source_sha256, supplies, verdict, "    \
  "findings, approver, status, error_type, outcome, " cell_columns                      \
  " FROM records JOIN orders ON record = id "                                           \
  "WHERE " SNIPGATE_RECORD_FILTER " AND id > ?6 AND id <= ?7 ORDER BY id LIMIT 1"

Json stored_json(const std::string& text) {
  Json value = Json::parse(text, nullptr, false);
  return value.is_discarded() ? throw StoreError("a record is damaged") : value;
}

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

std::optional<std::int64_t> parse_time_ms(Database& database, const std::string& text,
                                          std::int64_t fallback) {
  if (text.empty()) {
    return fallback;
  }
  Rows row = database.query(
      "SELECT round((julianday(?1) - 2440587.5) * 86400000) "
      "WHERE ?1 GLOB '[0-9][0-9][0-9][0-9]-*' AND julianday(?1) IS NOT NULL",
      {text});
  return row.next() ? std::optional(row.number(0)) : std::nullopt;
}

std::optional<std::string> write_records(Database& database, const RecordFilter& filter,
                                         std::string_view format,
                                         const std::function<bool(std::string_view)>& sink) {
  const auto since = parse_time_ms(database, filter.since, 0);
  const auto until = parse_time_ms(database, filter.until, INT64_MAX);
  if (!since || !until) {
    return fmt::format("`{}` is not a time; write it as 2026-01-31 or 2026-01-31T12:00:00Z",
                       since ? filter.until : filter.since);
  }
  const std::int64_t newest =
      has_schema(database) ? database.number("SELECT max(id) FROM records") : 0;
  std::int64_t after = filter.last == 0 || newest == 0
                           ? 0
                           : database.number("SELECT id FROM records WHERE " SNIPGATE_RECORD_FILTER
                                             " AND id <= ?6 ORDER BY id DESC LIMIT 1 OFFSET ?7",
                                             {filter.caller, filter.job_id, filter.status, *since,
                                              *until, newest, filter.last});
  // Only a worker upgrades a store, and version 1 has no cells.
  const char* next_record = database.number("PRAGMA user_version") > 1
                                ? SNIPGATE_NEXT_RECORD("session, cell")
                                : SNIPGATE_NEXT_RECORD("'', 0");
  bool wanted = sink(header_for(format));
  // One query for each record: a query left open while a pager waits would keep the write-ahead log
  // from shrinking.
  for (bool is_first = true; wanted && after < newest; is_first = false) {
    Json record;
    if (Rows row = database.query(next_record, {filter.caller, filter.job_id, filter.status, *since,
                                                *until, after, newest});
        row.next()) {
      record = record_of(&row);
      after = row.number(0);
    }
    if (record.is_null()) {
      break;
    }
    wanted = sink(format_record(record, format, is_first));
  }
  if (wanted && format == "json") {
    sink("]}\n");
  }
  return std::nullopt;
}

#undef SNIPGATE_NEXT_RECORD
#undef SNIPGATE_RECORD_FILTER

}  // namespace

std::optional<std::string> export_records(const std::string& state_folder,
                                          const RecordFilter& filter, std::string_view format,
                                          const std::function<bool(std::string_view)>& sink) {
  const std::string path = store_path(state_folder);
  if (access(path.c_str(), R_OK) != 0) {
    return fmt::format("cannot read {}: {}; --state names a worker's folder", path,
                       error_text(errno));
  }
  try {
    Database database(path, Database::Access::kRead);
    return write_records(database, filter, format, sink);
  } catch (const StoreError& error) {
    return fmt::format("cannot read {}: {}", path, error.what());
  }
}

}  // namespace snipgate::worker
