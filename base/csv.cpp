// A table as comma-separated text.
#include <algorithm>
#include <string_view>

#include "base/table.h"

namespace snipgate {
namespace {

bool starts_like_formula(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \n");
  return start != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[start]) != std::string_view::npos;
}

bool is_text(const TableColumn& column, std::size_t row) {
  return column.type == "text" ? !std::ranges::binary_search(column.negative_numbers, row)
                               : !fits(*column_type_named(column.type), column.cells[row]);
}

void append_cell(std::string& csv, std::string_view cell, bool alone, bool marked) {
  // A row of one empty cell would be a blank line, which readers skip.
  const auto is_special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
  const bool quoted = std::ranges::any_of(cell, is_special) || (alone && cell.empty());
  if (!quoted && !marked) {
    csv += cell;
    return;
  }
  if (quoted) {
    csv += '"';
  }
  if (marked) {
    csv += '\'';
  }
  for (const char byte : cell) {
    csv.append(byte == '"' ? 2 : 1, byte);
  }
  if (quoted) {
    csv += '"';
  }
}

std::string write_csv(const ResultTable& table, bool for_spreadsheet) {
  std::string csv;
  for (std::size_t line = 0; line <= table.rows; ++line) {
    for (const TableColumn& column : table.columns) {
      if (&column != &table.columns.front()) {
        csv += ',';
      }
      const std::string& cell = line == 0 ? column.name : column.cells.at(line - 1);
      append_cell(
          csv, cell, table.columns.size() == 1,
          for_spreadsheet && starts_like_formula(cell) && (line == 0 || is_text(column, line - 1)));
    }
    csv += '\n';
  }
  return csv;
}

}  // namespace

std::string ResultTable::csv() const { return write_csv(*this, false); }

std::string ResultTable::spreadsheet_csv() const { return write_csv(*this, true); }

}  // namespace snipgate
