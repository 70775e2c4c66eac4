// A table as comma-separated text.
#pragma once

#include <string>

#include "executor/table.h"

namespace snipgate::executor {

// Byte for byte what pandas' `to_csv(index=False)` gives.
std::string to_csv(const Table& table);

// The same, but a header or text cell that a spreadsheet would evaluate starts with an apostrophe.
// Numbers and durations stay as they are.
std::string to_spreadsheet_csv(const Table& table);

}  // namespace snipgate::executor
