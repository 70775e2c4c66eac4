// Parses the table that the child sent, on the assumption that every byte is forged.
#pragma once

#include <optional>
#include <string_view>
#include <tl/expected.hpp>

#include "base/table.h"
#include "executor/errors.h"

namespace snipgate::executor {

// `shape` is the payload of a kTable frame: the number of rows, then each column's type. `csv` has
// a header and must match it exactly. Pure; memory grows only with the input and within the caps.
tl::expected<ResultTable, ErrorCode> decode_table(std::string_view shape, std::string_view csv,
                                                  const TableLimits& limits);

// What the table has of the thing that `cause` caps, if that is one of a table's caps.
std::optional<double> measure_of(ErrorCode cause, std::string_view shape, std::string_view csv);

}  // namespace snipgate::executor
