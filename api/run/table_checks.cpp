// Checks a validated table against the policy's patterns and the caller's judge.
#include "api/run/table_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/columnar.h"
#include "executor/outputs/judge.h"

namespace snipgate {
namespace {

bool has_number_or_date(const TableColumn& column) {
  return column.type != "text" && column.type != "boolean" &&
         std::any_of(column.cells.begin(), column.cells.end(),
                     [](const std::string& cell) { return !cell.empty(); });
}

const Pattern* first_match(const std::vector<Pattern>& patterns, std::string_view text) {
  const auto found = std::find_if(patterns.begin(), patterns.end(), [text](const Pattern& it) {
    return it.find_in(text).has_value();
  });
  return found == patterns.end() ? nullptr : &*found;
}

RunError matched(std::string type, const std::string& place, const Pattern& pattern) {
  return {std::move(type), std::nullopt,
          fmt::format("{} matches `{}`, which this policy does not allow.", place, pattern.text()),
          "Leave such text out of the table."};
}

}  // namespace

std::optional<RunError> error_from_policy(const ResultTable& table, const Policy& policy) {
  if (policy.table_needs_measure &&
      std::none_of(table.columns.begin(), table.columns.end(), has_number_or_date)) {
    return RunError{"table-has-no-numbers", std::nullopt,
                    "The table has no column of numbers or dates.",
                    "Compute at least one; convert text with `pd.to_numeric` or `pd.to_datetime`."};
  }
  std::string scratch;
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    const TableColumn& column = table.columns[at];
    if (const Pattern* pattern = first_match(policy.denied_headers, column.name)) {
      return matched("table-header", fmt::format("The name of column {}", at + 1), *pattern);
    }
    for (std::size_t row = 0; !policy.denied_cells.empty() && row < column.cells.size(); ++row) {
      if (const Pattern* pattern =
              first_match(policy.denied_cells, column.cells.view(row, scratch))) {
        return matched("table-cell", fmt::format("Row {} of column {}", row + 1, at + 1), *pattern);
      }
    }
    if (!column.categories) {
      continue;
    }
    for (const std::string& category : column.categories->values) {
      if (const Pattern* pattern = first_match(policy.denied_cells, category)) {
        RunError error =
            matched("table-cell", fmt::format("A category of column {}", at + 1), *pattern);
        error.hint = "Drop the categories that no row has, with `.cat.remove_unused_categories()`.";
        return error;
      }
    }
  }
  return std::nullopt;
}

std::optional<RunError> error_from_judge(ResultTable& table, const RunnerOptions& options,
                                         const std::stop_token& stop) {
  if (options.judge.empty()) {
    return std::nullopt;
  }
  const executor::Judgement judgement =
      executor::ask_judge(options.judge, table.csv(), options.judge_time, stop);
  if (judgement.accepted) {
    std::ranges::for_each(table.columns, drop_categories);
    return std::nullopt;
  }
  return RunError{"judge", std::nullopt,
                  fmt::format("The table was refused, because the judge {}.", judgement.cause), "",
                  judgement.words};
}

}  // namespace snipgate
