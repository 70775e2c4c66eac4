// Splits a text into rows and cells, in several ways.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace snipgate::pastes {

// Trimmed cells, still in their quotes.
using Row = std::vector<std::string_view>;

struct Grid {
  std::vector<Row> rows;
  // A line of dashes sets some rows apart.
  bool has_divider = false;
  // Delimiters in all, and those that a space follows, as one does in a sentence.
  std::size_t delimiters = 0;
  std::size_t spaced = 0;
};

// A space as the delimiter stands for any run of them. Blank lines, dividers, leading comments and
// what pandas and R print around a table are not rows.
Grid split_at(std::string_view text, char delimiter);
// At each run of two spaces or more.
Grid split_at_gaps(std::string_view text);
// At the columns that are blank in every line. Empty unless some gap is wider than a space.
Grid split_at_gutters(std::string_view text);

// As `split_at` would, without keeping them.
std::size_t count_rows(std::string_view text, char delimiter);

}  // namespace snipgate::pastes
