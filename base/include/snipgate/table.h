// The table that a run returns.
#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate {

struct ColumnBuffers;

// The cells of a column. They are held in their own type, and copies of a table share them.
class ColumnCells {
 public:
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = std::string;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = std::string;

    std::string operator*() const { return (*cells)[row]; }
    Iterator& operator++() { return *this = {cells, row + 1}; }
    Iterator operator++(int) { return {cells, row++}; }
    bool operator==(const Iterator&) const = default;

    const ColumnCells* cells = nullptr;
    std::size_t row = 0;
  };

  ColumnCells() = default;
  explicit ColumnCells(ColumnBuffers buffers);

  std::size_t size() const;
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }
  // As pandas writes it to CSV; a missing value is empty. Throws std::out_of_range.
  std::string operator[](std::size_t row) const;
  // The same without an allocation for each cell. The view may point into `scratch`.
  std::string_view view(std::size_t row, std::string& scratch) const;

  // For the library's own use.
  const ColumnBuffers& buffers() const;

 private:
  std::shared_ptr<const ColumnBuffers> buffers_;
};

struct ColumnCategories {
  // In their order, also those that no cell has. A time may have more digits than in a cell.
  std::vector<std::string> values;
  bool ordered = false;
  // Of the values, as a column's.
  std::string dtype;
};

struct TableColumn {
  std::string name;
  // "integer", "float", "boolean", "datetime", "duration" or "text".
  std::string type;
  ColumnCells cells;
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
