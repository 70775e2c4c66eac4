// Parses what a table's CSV leaves out: which cells are texts or numbers, and a column's
// categories.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/table.h"
#include "executor/errors.h"

namespace snipgate::executor {

// Each payload is that of a kColumnDetail frame: the column's place, its rows of empty text and its
// rows of negative numbers, with spaces between; for a categorical then 1 or 0 for ordered, a
// dtype, and the categories. What does not fit its column is passed over, as a dtype is. They may
// use what the cells and their `csv_bytes` have left of the caps; the result is a cap that they
// pass.
std::optional<ErrorCode> add_column_details(const std::vector<std::string_view>& payloads,
                                            std::uint64_t csv_bytes, const TableLimits& limits,
                                            ResultTable& table);

}  // namespace snipgate::executor
