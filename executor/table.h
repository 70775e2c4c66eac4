// The table of a run, as the host holds it after parsing the child's bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate::executor {

struct TableLimits {
  std::uint64_t rows = 1'000'000;
  std::uint64_t columns = 1000;
  std::uint64_t bytes = std::uint64_t{64} << 20U;
};

enum class ColumnType : std::uint8_t { kInteger, kFloat, kBoolean, kDatetime, kDuration, kText };

// "integer", "float", "boolean", "datetime", "duration" or "text".
std::string_view name_of(ColumnType type);

struct Column {
  std::string name;
  ColumnType type = ColumnType::kText;
  // Valid UTF-8 that fits the type, spelt as pandas writes it to CSV; a missing value is empty.
  std::vector<std::string> cells;
};

struct Table {
  std::vector<Column> columns;
  std::size_t rows = 0;
};

}  // namespace snipgate::executor
