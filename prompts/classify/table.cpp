#include "prompts/classify/table.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "prompts/classify/cells.h"
#include "prompts/classify/grid.h"
#include "prompts/classify/regex.h"
#include "prompts/classify/text.h"

namespace snipgate::pastes {
namespace {

// Counts over the rows of a grid that have its most common width.
struct GridStats {
  std::size_t rows = 0;
  std::size_t width = 0;
  std::size_t fitting = 0;
  std::size_t unsplit = 0;
  const Row* header = nullptr;
  std::size_t filled_columns = 0;
  // Columns of numbers or dates below the first row, and those of them that it names.
  std::size_t value_columns = 0;
  std::size_t named_value_columns = 0;
  std::size_t prose_rows = 0;
  std::size_t cells = 0;
  std::size_t words = 0;

  bool is_regular() const { return fitting >= 2 && fitting * 5 >= rows * 3; }
  bool has_short_cells() const { return words <= 2 * cells && prose_rows * 3 <= fitting; }
  bool header_has(bool (*test)(std::string_view)) const {
    return std::ranges::any_of(*header, test);
  }
};

bool is_value(std::string_view cell) {
  return std::ranges::any_of(cell, is_ascii_digit) && (is_number(cell) || is_date_or_time(cell));
}

std::size_t usual_width(const Grid& grid) {
  std::vector<std::size_t> counts(1);
  std::size_t usual = 0;
  for (const Row& row : grid.rows) {
    counts.resize(std::max(counts.size(), row.size() + 1));
    if (++counts[row.size()] > counts[usual]) {
      usual = row.size();
    }
  }
  return usual;
}

void count_columns(const Grid& grid, GridStats& stats) {
  struct Column {
    std::size_t values = 0;
    std::size_t others = 0;
  };
  std::vector<Column> columns(stats.width);
  for (const Row& row : grid.rows) {
    if (row.size() != stats.width || &row == stats.header) {
      continue;
    }
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (!is_missing(row[at])) {
        ++(is_value(row[at]) ? columns[at].values : columns[at].others);
      }
    }
  }
  // A short header lacks the title of the index, which comes first.
  const std::size_t shift = stats.width - std::min(stats.width, stats.header->size());
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const std::string_view title = at < shift ? "" : (*stats.header)[at - shift];
    const bool of_values = columns[at].values > 3 * columns[at].others;
    stats.filled_columns += !title.empty() || columns[at].values + columns[at].others > 0 ? 1 : 0;
    stats.value_columns += of_values ? 1 : 0;
    stats.named_value_columns += of_values && !is_value(title) ? 1 : 0;
  }
}

GridStats stats_of(const Grid& grid) {
  GridStats stats{.rows = grid.rows.size(), .width = usual_width(grid)};
  for (const Row& row : grid.rows) {
    stats.unsplit += row.size() < 2 ? 1 : 0;
    const bool opens = stats.header == nullptr && (row.size() >= 2 || row.size() == stats.width);
    if (opens) {
      stats.header = &row;
    }
    if (row.size() == stats.width || (opens && row.size() + 1 == stats.width && stats.rows > 2)) {
      ++stats.fitting;
      stats.prose_rows += std::ranges::any_of(row, is_prose) ? 1 : 0;
      stats.cells += row.size();
      for (const std::string_view cell : row) {
        stats.words += cell.starts_with('"') ? 1 : count_words(cell);
      }
    }
  }
  if (stats.header != nullptr) {
    count_columns(grid, stats);
  }
  return stats;
}

bool has_table_frame(const GridStats& stats) {
  return stats.rows >= 2 && stats.filled_columns >= 2 &&
         (stats.value_columns == stats.width || !stats.header_has(is_code_fragment));
}

bool is_bulleted(const Grid& grid) {
  static const Regex bullet(R"(^(?:[-*>]|\d+[.)]|\xE2\x80\xA2|\w+:) )");
  return std::ranges::all_of(grid.rows,
                             [](const Row& row) { return bullet.found_in(row.front()); });
}

bool is_sentences(const Grid& grid) {
  return std::ranges::all_of(grid.rows, [](const Row& row) {
    return !row.back().empty() && is_one_of(row.back().back(), ".!?");
  });
}

bool is_delimited(const Grid& grid, const GridStats& stats, char delimiter) {
  if (delimiter == '|' && grid.has_divider && stats.width >= 2 && stats.unsplit * 4 < stats.rows) {
    return true;
  }
  if (!has_table_frame(stats)) {
    return false;
  }
  const bool spaced = grid.spaced == grid.delimiters && delimiter != '\t';
  const bool prose_header = stats.header_has(is_prose);
  if (!stats.is_regular()) {
    return !spaced && stats.rows >= 3 && stats.unsplit == 0 && stats.has_short_cells() &&
           !prose_header;
  }
  if (spaced && (is_bulleted(grid) || is_sentences(grid))) {
    return false;
  }
  if (stats.value_columns > 0) {
    // "In 2019, 2020, and 2021 we grew" has numbers between its commas too.
    return !spaced || !prose_header || stats.named_value_columns > 0;
  }
  if (spaced) {
    const auto wordy = [](std::string_view cell) { return count_words(cell) > 2; };
    return !prose_header && !stats.header_has(wordy) &&
           (delimiter == '|' || stats.words <= 2 * stats.cells);
  }
  // The comma of "1,200" is tight in a sentence as well.
  return !prose_header || delimiter == '\t' || (grid.spaced == 0 && stats.has_short_cells());
}

// The bullets of a list, and the signs of a comment or a mapping, line up as well as a column does.
bool starts_with_bullets(const Grid& grid) {
  const auto marked = [](const Row& row) {
    const std::string_view first = row.empty() ? "" : row.front();
    return !first.empty() && (is_one_of(first.back(), ":-*#>/") ||
                              (is_ascii_digit(first.front()) && is_one_of(first.back(), ".)")));
  };
  return static_cast<std::size_t>(std::ranges::count_if(grid.rows, marked)) * 2 > grid.rows.size();
}

bool is_aligned(const Grid& grid, const GridStats& stats) {
  return has_table_frame(stats) && stats.is_regular() && !starts_with_bullets(grid) &&
         !stats.header_has(is_prose) &&
         (stats.value_columns > 0 || grid.has_divider ||
          (stats.fitting == stats.rows && stats.has_short_cells()));
}

// Any two sentences may have as many words, so single spaces need numbers as well.
bool is_spaced(const Grid& grid, const GridStats& stats) {
  return has_table_frame(stats) && stats.fitting >= 2 && stats.fitting * 5 >= stats.rows * 4 &&
         !starts_with_bullets(grid) &&
         (stats.named_value_columns > 0 || stats.value_columns == stats.width ||
          (stats.value_columns * 2 >= stats.width && stats.fitting >= 3 &&
           is_number(stats.header->back())));
}

bool is_column(std::string_view text) {
  // Text holds no NUL, so each line is one cell.
  const Grid grid = split_at(text, '\0');
  if (grid.rows.size() < 2) {
    return false;
  }
  std::size_t values = 0;
  std::size_t others = 0;
  for (std::size_t at = 1; at < grid.rows.size(); ++at) {
    const std::string_view cell = grid.rows[at].front();
    ++(is_value(cell) ? values : others);
    others -= is_missing(cell) ? 1 : 0;
  }
  const std::string_view title = grid.rows.front().front();
  return values > 4 * others && !is_code_fragment(title) && (values > 2 || !is_prose(title));
}

}  // namespace

std::optional<Classification> read_table(std::string_view text) {
  const std::string_view sample = sample_of(text);
  const auto table = [text](const char* reason, char delimiter, std::size_t columns) {
    return Classification{PasteKind::kTable,
                          "",
                          reason,
                          delimiter != 0 ? std::optional(delimiter) : std::nullopt,
                          count_rows(text, delimiter),
                          columns};
  };
  // Of two that fit as well, the earlier is the less likely to be inside a cell.
  char chosen = 0;
  GridStats best;
  for (const char delimiter : {'\t', '|', ';', ','}) {
    if (!is_one_of(delimiter, sample)) {
      continue;
    }
    const Grid grid = split_at(sample, delimiter);
    const GridStats stats = stats_of(grid);
    if (is_delimited(grid, stats, delimiter) &&
        (chosen == 0 || stats.fitting * best.rows > best.fitting * stats.rows)) {
      chosen = delimiter;
      best = {.rows = stats.rows, .width = stats.width, .fitting = stats.fitting};
    }
  }
  // Under a single title, commas are inside the numbers.
  if (chosen != 0 && best.fitting == best.rows) {
    return table("delimited", chosen, best.width);
  }
  if (is_column(sample)) {
    return table("column", 0, 1);
  }
  if (chosen != 0) {
    return table("delimited", chosen, best.width);
  }
  for (const auto split : {split_at_gutters, split_at_gaps}) {
    const Grid aligned = split(sample);
    if (const GridStats stats = stats_of(aligned); is_aligned(aligned, stats)) {
      return table("aligned", 0, stats.width);
    }
  }
  const Grid spaced = split_at(sample, ' ');
  if (const GridStats stats = stats_of(spaced); is_spaced(spaced, stats)) {
    return table("aligned", 0, stats.width);
  }
  return std::nullopt;
}

}  // namespace snipgate::pastes
