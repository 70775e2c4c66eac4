#include "prompts/classify/table.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "prompts/classify/cells.h"
#include "prompts/classify/grid.h"
#include "prompts/classify/pattern.h"
#include "prompts/classify/text.h"

namespace snipgate::pastes {
namespace {

// What a grid's rows of the usual width hold.
struct Survey {
  std::size_t rows = 0;
  std::size_t width = 0;
  std::size_t fitting = 0;
  std::size_t unsplit = 0;
  const Row* header = nullptr;
  std::size_t filled_columns = 0;
  // Columns of numbers or dates below the first row, and those of them that it names.
  std::size_t value_columns = 0;
  std::size_t named_value_columns = 0;
  std::size_t chatty_rows = 0;
  std::size_t cells = 0;
  std::size_t words = 0;

  bool is_regular() const { return fitting >= 2 && fitting * 5 >= rows * 3; }
  bool is_terse() const { return words <= 2 * cells && chatty_rows * 3 <= fitting; }
  bool header_has(bool (*test)(std::string_view)) const {
    return std::ranges::any_of(*header, test);
  }
};

bool is_value(std::string_view cell) {
  return std::ranges::any_of(cell, is_digit) && (is_number(cell) || is_moment(cell));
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

void survey_columns(const Grid& grid, Survey& survey) {
  struct Column {
    std::size_t values = 0;
    std::size_t others = 0;
  };
  std::vector<Column> columns(survey.width);
  for (const Row& row : grid.rows) {
    if (row.size() != survey.width || &row == survey.header) {
      continue;
    }
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (!is_missing(row[at])) {
        ++(is_value(row[at]) ? columns[at].values : columns[at].others);
      }
    }
  }
  // A short header lacks the title of the index, which comes first.
  const std::size_t shift = survey.width - std::min(survey.width, survey.header->size());
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const std::string_view title = at < shift ? "" : (*survey.header)[at - shift];
    const bool of_values = columns[at].values > 3 * columns[at].others;
    survey.filled_columns += !title.empty() || columns[at].values + columns[at].others > 0 ? 1 : 0;
    survey.value_columns += of_values ? 1 : 0;
    survey.named_value_columns += of_values && !is_value(title) ? 1 : 0;
  }
}

Survey survey_of(const Grid& grid) {
  Survey survey{.rows = grid.rows.size(), .width = usual_width(grid)};
  for (const Row& row : grid.rows) {
    survey.unsplit += row.size() < 2 ? 1 : 0;
    const bool opens = survey.header == nullptr && (row.size() >= 2 || row.size() == survey.width);
    if (opens) {
      survey.header = &row;
    }
    if (row.size() == survey.width ||
        (opens && row.size() + 1 == survey.width && survey.rows > 2)) {
      ++survey.fitting;
      survey.chatty_rows += std::ranges::any_of(row, is_chatty) ? 1 : 0;
      survey.cells += row.size();
      for (const std::string_view cell : row) {
        survey.words += cell.starts_with('"') ? 1 : count_words(cell);
      }
    }
  }
  if (survey.header != nullptr) {
    survey_columns(grid, survey);
  }
  return survey;
}

bool has_table_frame(const Survey& survey) {
  return survey.rows >= 2 && survey.filled_columns >= 2 &&
         (survey.value_columns == survey.width || !survey.header_has(is_torn));
}

bool is_bulleted(const Grid& grid) {
  static const Pattern bullet(R"(^(?:[-*>]|\d+[.)]|\xE2\x80\xA2|\w+:) )");
  return std::ranges::all_of(grid.rows, [](const Row& row) { return bullet.is_in(row.front()); });
}

bool is_sentences(const Grid& grid) {
  return std::ranges::all_of(grid.rows, [](const Row& row) {
    return !row.back().empty() && is_one_of(row.back().back(), ".!?");
  });
}

bool is_delimited(const Grid& grid, const Survey& survey, char delimiter) {
  if (delimiter == '|' && grid.ruled && survey.width >= 2 && survey.unsplit * 4 < survey.rows) {
    return true;
  }
  if (!has_table_frame(survey)) {
    return false;
  }
  const bool spaced = grid.spaced == grid.delimiters && delimiter != '\t';
  const bool chatty_header = survey.header_has(is_chatty);
  if (!survey.is_regular()) {
    return !spaced && survey.rows >= 3 && survey.unsplit == 0 && survey.is_terse() &&
           !chatty_header;
  }
  if (spaced && (is_bulleted(grid) || is_sentences(grid))) {
    return false;
  }
  if (survey.value_columns > 0) {
    // "In 2019, 2020, and 2021 we grew" has numbers between its commas too.
    return !spaced || !chatty_header || survey.named_value_columns > 0;
  }
  if (spaced) {
    const auto wordy = [](std::string_view cell) { return count_words(cell) > 2; };
    return !chatty_header && !survey.header_has(wordy) &&
           (delimiter == '|' || survey.words <= 2 * survey.cells);
  }
  // The comma of "1,200" is tight in a sentence as well.
  return !chatty_header || delimiter == '\t' || (grid.spaced == 0 && survey.is_terse());
}

// The marks of a list, a comment or a mapping line up as well as a column does.
bool starts_with_marks(const Grid& grid) {
  const auto marked = [](const Row& row) {
    const std::string_view first = row.empty() ? "" : row.front();
    return !first.empty() && (is_one_of(first.back(), ":-*#>/") ||
                              (is_digit(first.front()) && is_one_of(first.back(), ".)")));
  };
  return static_cast<std::size_t>(std::ranges::count_if(grid.rows, marked)) * 2 > grid.rows.size();
}

bool is_aligned(const Grid& grid, const Survey& survey) {
  return has_table_frame(survey) && survey.is_regular() && !starts_with_marks(grid) &&
         !survey.header_has(is_chatty) &&
         (survey.value_columns > 0 || grid.ruled ||
          (survey.fitting == survey.rows && survey.is_terse()));
}

// Any two sentences may have as many words, so single spaces need numbers as well.
bool is_spaced(const Grid& grid, const Survey& survey) {
  return has_table_frame(survey) && survey.fitting >= 2 && survey.fitting * 5 >= survey.rows * 4 &&
         !starts_with_marks(grid) &&
         (survey.named_value_columns > 0 || survey.value_columns == survey.width ||
          (survey.value_columns * 2 >= survey.width && survey.fitting >= 3 &&
           is_number(survey.header->back())));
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
  return values > 4 * others && !is_torn(title) && (values > 2 || !is_chatty(title));
}

}  // namespace

std::optional<Verdict> read_table(std::string_view text) {
  const std::string_view window = window_of(text);
  const auto table = [text](std::string_view reason, char delimiter, std::size_t columns) {
    return Verdict{Kind::kTable, reason, "", delimiter, count_rows(text, delimiter), columns};
  };
  // Of two that fit as well, the earlier is the less likely to be inside a cell.
  char chosen = 0;
  Survey best;
  for (const char delimiter : {'\t', '|', ';', ','}) {
    if (!is_one_of(delimiter, window)) {
      continue;
    }
    const Grid grid = split_at(window, delimiter);
    const Survey survey = survey_of(grid);
    if (is_delimited(grid, survey, delimiter) &&
        (chosen == 0 || survey.fitting * best.rows > best.fitting * survey.rows)) {
      chosen = delimiter;
      best = {.rows = survey.rows, .width = survey.width, .fitting = survey.fitting};
    }
  }
  // Under a single title, commas are inside the numbers.
  if (chosen != 0 && best.fitting == best.rows) {
    return table("delimited", chosen, best.width);
  }
  if (is_column(window)) {
    return table("column", 0, 1);
  }
  if (chosen != 0) {
    return table("delimited", chosen, best.width);
  }
  for (const auto split : {split_at_gutters, split_at_gaps}) {
    const Grid aligned = split(window);
    if (const Survey survey = survey_of(aligned); is_aligned(aligned, survey)) {
      return table("aligned", 0, survey.width);
    }
  }
  const Grid spaced = split_at(window, ' ');
  if (const Survey survey = survey_of(spaced); is_spaced(spaced, survey)) {
    return table("aligned", 0, survey.width);
  }
  return std::nullopt;
}

}  // namespace snipgate::pastes
