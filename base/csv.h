// Writes and measures CSV. ResultTable has the methods that write a whole table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "snipgate/table.h"

namespace snipgate {

// With its line end. A cell that a spreadsheet would evaluate starts with an apostrophe.
std::string spreadsheet_csv_line(const std::vector<std::string>& cells);

// If the table's CSV and `other_bytes` are more than `limit` together, gives a count that is above
// the limit and at most their sum. The CSV is not made.
std::optional<std::uint64_t> csv_bytes_over(const ResultTable& table, std::uint64_t other_bytes,
                                            std::uint64_t limit);

}  // namespace snipgate
