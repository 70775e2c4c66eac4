// Reads the table in a worker's response, which is CSV with dtypes and details.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "base/table.h"

namespace snipgate::executor {

// Puts it into the columnar format, and validates that as a child's table. Gives nothing for one
// that is malformed or over a cap. A missing field throws the JSON library's exception.
std::optional<ResultTable> read_csv_table(const nlohmann::json& table, const TableLimits& limits);

}  // namespace snipgate::executor
