// Validates the columnar table that the child sent. Every byte may be forged.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "base/table.h"
#include "executor/errors.h"

namespace snipgate::executor {

struct OutputError {
  ErrorCode code;
  // For a cap: what was counted.
  std::optional<double> measured;
};

// The most that the frames of a table within the caps take.
std::uint64_t most_table_bytes(const TableLimits& limits);

// base/columnar.h specifies the head and the buffers, which are moved into the table. A dtype that
// is not plain, and categories or negative numbers that do not fit a column of text cells, are left
// out. Pure; memory grows only with the input.
tl::expected<ResultTable, OutputError> decode_table(std::string_view head,
                                                    std::vector<std::string> buffers,
                                                    const TableLimits& limits);

}  // namespace snipgate::executor
