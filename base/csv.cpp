// Writes and measures CSV.
#include "base/csv.h"

#include <algorithm>
#include <string_view>

#include "base/columnar.h"
#include "base/table.h"

namespace snipgate {
namespace {

bool starts_like_formula(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \n");
  return start != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[start]) != std::string_view::npos;
}

bool is_text(const TableColumn& column, std::size_t row, std::string_view cell) {
  return column.type == "text"
             ? !std::ranges::binary_search(column.negative_numbers, row)
             : !fits(column_type_named(column.type).value_or(ColumnType::kText), cell);
}

// A row of one empty cell would be a blank line, which readers skip.
bool needs_quotes(std::string_view cell, bool alone) {
  const auto is_special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
  return std::ranges::any_of(cell, is_special) || (alone && cell.empty());
}

// With the comma or the line end after it.
std::uint64_t cell_bytes(std::string_view cell, bool alone) {
  return cell.size() + 1 + (needs_quotes(cell, alone) ? 2 + std::ranges::count(cell, '"') : 0);
}

void append_cell(std::string& csv, std::string_view cell, bool alone, bool escaped) {
  if (!needs_quotes(cell, alone)) {
    csv.append(escaped ? 1 : 0, '\'').append(cell);
    return;
  }
  csv += escaped ? "\"'" : "\"";
  for (const char byte : cell) {
    csv.append(byte == '"' ? 2 : 1, byte);
  }
  csv += '"';
}

std::string write_csv(const ResultTable& table, bool for_spreadsheet) {
  std::string csv;
  std::string scratch;
  for (std::size_t line = 0; line <= table.rows; ++line) {
    for (const TableColumn& column : table.columns) {
      if (&column != &table.columns.front()) {
        csv += ',';
      }
      const std::string_view cell = line == 0 ? column.name : column.cells.view(line - 1, scratch);
      append_cell(csv, cell, table.columns.size() == 1,
                  for_spreadsheet && starts_like_formula(cell) &&
                      (line == 0 || is_text(column, line - 1, cell)));
    }
    csv += '\n';
  }
  return csv;
}

// No cell of the type takes more, with its comma.
std::uint64_t widest_cell(const ColumnBuffers& column) {
  switch (column.raw->kind()) {
    case 'b':
      return sizeof "False";
    case 'i':
    case 'u':
      return sizeof "-9223372036854775808";
    case 'f':
      return sizeof "-2.2250738585072014e-308";
    default:
      return column.zone.empty() ? sizeof "-106000 days +23:59:59.999999999"
                                 : sizeof "2000-01-01 23:59:59.999999999+01:00";
  }
}

// Stops once it is past `limit`. Unless `exact`, it gives an upper bound and formats no number.
std::uint64_t count_bytes(const ResultTable& table, std::uint64_t bytes, std::uint64_t limit,
                          bool exact) {
  const bool alone = table.columns.size() == 1;
  bytes += table.columns.empty() ? table.rows + 1 : 0;
  std::string scratch;
  for (const TableColumn& column : table.columns) {
    bytes += cell_bytes(column.name, alone);
    const ColumnBuffers& buffers = column.cells.buffers();
    if (!exact && buffers.layout != ColumnBuffers::Layout::kText &&
        buffers.layout != ColumnBuffers::Layout::kCodes) {
      bytes += table.rows * widest_cell(buffers);
      continue;
    }
    for (std::size_t row = 0; row < table.rows && bytes <= limit; ++row) {
      bytes += cell_bytes(buffers.cell(row, scratch), alone);
    }
  }
  return bytes;
}

}  // namespace

std::string ResultTable::csv() const { return write_csv(*this, false); }

std::string ResultTable::spreadsheet_csv() const { return write_csv(*this, true); }

std::string spreadsheet_csv_line(const std::vector<std::string>& cells) {
  ResultTable header;
  for (const std::string& cell : cells) {
    header.columns.push_back({.name = cell});
  }
  return header.spreadsheet_csv();
}

std::optional<std::uint64_t> csv_bytes_over(const ResultTable& table, std::uint64_t other_bytes,
                                            std::uint64_t limit) {
  if (count_bytes(table, other_bytes, limit, false) <= limit) {
    return std::nullopt;
  }
  const std::uint64_t bytes = count_bytes(table, other_bytes, limit, true);
  return bytes > limit ? std::optional(bytes) : std::nullopt;
}

}  // namespace snipgate
