#include "api/outcome.h"

#include <utility>

#include "executor/csv.h"

namespace snipgate {
namespace {

RunStatus run_status(executor::Status status) {
  switch (status) {
    case executor::Status::kOk:
      return RunStatus::kOk;
    case executor::Status::kError:
      return RunStatus::kError;
    case executor::Status::kViolation:
      return RunStatus::kViolation;
    case executor::Status::kTimeout:
      return RunStatus::kTimeout;
    case executor::Status::kMemory:
      return RunStatus::kMemory;
    case executor::Status::kOutputRejected:
      return RunStatus::kOutputRejected;
    case executor::Status::kCancelled:
      return RunStatus::kCancelled;
    case executor::Status::kUnavailable:
      break;
  }
  return RunStatus::kUnavailable;
}

ResultTable result_table(executor::Table table) {
  ResultTable result{{}, table.rows, executor::to_csv(table), executor::to_spreadsheet_csv(table)};
  for (executor::Column& column : table.columns) {
    result.columns.push_back({std::move(column.name), std::string(executor::name_of(column.type)),
                              std::move(column.cells), std::move(column.dtype),
                              std::move(column.empty_texts), std::nullopt,
                              std::move(column.negative_numbers)});
    if (auto& it = column.categories) {
      result.columns.back().categories = {std::move(it->values), it->ordered, std::move(it->dtype)};
    }
  }
  return result;
}

RunResult denial(const std::vector<executor::Objection>& objections) {
  RunResult result{.status = RunStatus::kDenied};
  for (const auto& [rule, warning, place, message, hint] : objections) {
    result.findings.push_back({rule, warning ? Severity::kWarning : Severity::kError, place[0],
                               place[1], place[2], place[3], message, hint});
  }
  return result;
}

PrintedText printed(executor::CapturedText text) { return {std::move(text.text), text.truncated}; }

}  // namespace

RunResult run_result(executor::Outcome outcome) {
  if (!outcome.objections.empty()) {
    return denial(outcome.objections);
  }
  RunResult result{.status = run_status(outcome.status),
                   .protections = std::move(outcome.protections),
                   .timings = {Milliseconds(outcome.timings.start).count(),
                               Milliseconds(outcome.timings.run).count(),
                               Milliseconds(outcome.timings.cpu).count()},
                   .standard_output = printed(std::move(outcome.standard_output)),
                   .standard_error = printed(std::move(outcome.standard_error)),
                   .peak_memory_bytes = outcome.peak_memory_bytes};
  // How an input was read may be why the snippet failed.
  result.notices = std::move(outcome.notices);
  for (executor::Artifact& it : outcome.artifacts) {
    result.artifacts.push_back(
        {std::move(it.name), std::move(it.media_type), std::move(it.content)});
  }
  if (result.status != RunStatus::kOk) {
    result.error = {outcome.error_type, outcome.error_line, outcome.message, outcome.hint,
                    outcome.error_detail};
    if (outcome.excess) {
      result.error->cap = {outcome.excess->measured, outcome.excess->limit};
    }
    return result;
  }
  if (outcome.table) {
    result.table = result_table(*std::move(outcome.table));
  }
  result.result = std::move(outcome.result);
  return result;
}

}  // namespace snipgate
