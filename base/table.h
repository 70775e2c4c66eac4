// The caps on a table, its column types, and the texts that each type allows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "snipgate/table.h"

namespace snipgate {

struct TableLimits {
  std::uint64_t rows = 1'000'000;
  std::uint64_t columns = 1000;
  // Of the table as CSV.
  std::uint64_t bytes = std::uint64_t{64} << 20U;
  // A cell may be one byte of CSV but many more in the host's memory.
  std::uint64_t cells = 20'000'000;
};

enum class ColumnType : std::uint8_t { kInteger, kFloat, kBoolean, kDatetime, kDuration, kText };

// "integer", "float", "boolean", "datetime", "duration" or "text".
std::string_view name_of(ColumnType type);
std::optional<ColumnType> column_type_named(std::string_view name);

bool is_utf8(std::string_view text);

// Whether `cell` is empty or the text of a value of `type`. Text is UTF-8 without a NUL.
bool fits(ColumnType type, std::string_view cell);

// Whether it is how Python writes a negative number or duration. None can call a spreadsheet's
// functions or refer to its cells.
bool is_negative_number(std::string_view cell);

// Whether it is one of pandas' plain names for a type, such as "Int32" or "datetime64[ns, UTC]".
bool is_plain_dtype(std::string_view name);

}  // namespace snipgate
