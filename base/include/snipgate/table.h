// The table that a run returns.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace snipgate {

struct ColumnCategories {
  // In their order, also those that no cell has. A time may be spelt more fully than in a cell.
  std::vector<std::string> values;
  bool ordered = false;
  // Of the values, as a column's.
  std::string dtype;
};

struct TableColumn {
  std::string name;
  // "integer", "float", "boolean", "datetime", "duration" or "text".
  std::string type;
  // As pandas writes them to CSV; a missing value is empty.
  std::vector<std::string> cells;
  // What pandas called the type, such as "int32" or "category". Empty if it is not a plain name.
  std::string dtype;
  // The rows, from 0, whose empty cell is an empty text and not a missing value.
  std::vector<std::size_t> empty_texts;
  // Of a categorical.
  std::optional<ColumnCategories> categories;
  // The rows of a text column whose cell is a negative number, such as a Decimal, and not a text.
  std::vector<std::size_t> negative_numbers;
};

struct ResultTable {
  std::vector<TableColumn> columns;
  std::size_t rows = 0;

  // With a header, no index and "\n" line ends: what pandas' `to_csv(index=False)` gives.
  std::string csv() const;
  // The same, but text that a spreadsheet would evaluate starts with an apostrophe.
  std::string spreadsheet_csv() const;
};

}  // namespace snipgate
