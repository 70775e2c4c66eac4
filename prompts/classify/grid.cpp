#include "prompts/classify/grid.h"

#include <algorithm>
#include <utility>

#include "prompts/classify/regex.h"
#include "prompts/classify/text.h"

namespace snipgate::pastes {
namespace {

bool is_divider(std::string_view line) {
  static const Regex divider(R"([-=+|: \t]*(?:--|==|-:|:-|\|-)[-=+|: \t]*|(?:\xE2[\x94\x95].| )+)");
  return !is_ascii_letter(line.front()) && !is_ascii_digit(line.front()) && divider.matches(line);
}

bool is_decoration(std::string_view line) {
  static const Regex decoration(
      R"(\[\d+ rows x \d+ columns\]|(?:(?:Name|Freq|Length): .*)?dtype: \S+)"
      R"(|\(\d+ rows?\)|sep=.|shape: \(\d+, \d+\)|(?:<\w+> *)+)");
  return is_one_of(line.front(), "[NFLd(s<") && decoration.matches(line);
}

class RowReader {
 public:
  RowReader(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {
    // "#" is also the title of a column of row numbers.
    while (rest_.starts_with('#') &&
           !(rest_.size() > 1 && rest_[1] == delimiter && delimiter != ' ')) {
      take_line(rest_);
    }
  }

  bool find_row() {
    while (!rest_.empty()) {
      std::string_view after = rest_;
      const std::string_view line = trim(take_line(after));
      if (!line.empty() && is_divider(line)) {
        has_divider_ = true;
      } else if (!line.empty() && !is_decoration(line)) {
        return true;
      }
      rest_ = after;
    }
    return false;
  }

  std::string_view take_whole_line() { return take_line(rest_); }

  // Calls `keep` with each cell of the row, untrimmed.
  template <typename Keep>
  void take_row(const Keep& keep) {
    for (;;) {
      const std::size_t length = cell_length();
      keep(rest_.substr(0, length));
      rest_.remove_prefix(length);
      if (rest_.empty() || rest_.front() != delimiter_) {
        take_line(rest_);
        return;
      }
      rest_.remove_prefix(1);
    }
  }

  bool has_divider() const { return has_divider_; }

 private:
  std::size_t cell_length() {
    std::size_t end = std::min(rest_.find_first_not_of(' '), rest_.size());
    if (quotes_close_ && end < rest_.size() && rest_[end] == '"') {
      end = closing_quote(end);
    }
    while (end < rest_.size() && !is_line_end(rest_[end]) &&
           (rest_[end] != delimiter_ || (delimiter_ == '|' && end > 0 && rest_[end - 1] == '\\'))) {
      ++end;
    }
    return end;
  }

  // A quote that never closes is an ordinary character, and so are all later ones: searching again
  // for each would take quadratic time.
  std::size_t closing_quote(std::size_t opening) {
    std::size_t at = rest_.find('"', opening + 1);
    while (at != std::string_view::npos && rest_.substr(at).starts_with("\"\"")) {
      at = rest_.find('"', at + 2);
    }
    quotes_close_ = at != std::string_view::npos;
    return quotes_close_ ? at : opening;
  }

  std::string_view rest_;
  char delimiter_;
  bool quotes_close_ = true;
  bool has_divider_ = false;
};

// Calls `visit` with the offset and the column of each character.
template <typename Visit>
void for_each_column(std::string_view line, const Visit& visit) {
  for (std::size_t offset = 0, column = 0; offset < line.size(); ++offset) {
    if (!is_continuation_byte(line[offset])) {
      visit(offset, column++);
    }
  }
}

// A call in a cell has commas of its own, and whoever typed the table may not have quoted it.
void rejoin_brackets(Row& row, std::size_t width) {
  Row joined;
  std::ptrdiff_t depth = 0;
  for (const std::string_view cell : row) {
    if (depth > 0) {
      joined.back() = {joined.back().begin(), cell.end()};
    } else {
      joined.push_back(cell);
    }
    for (const char c : cell) {
      depth += is_one_of(c, "([{") ? 1 : is_one_of(c, ")]}") ? -1 : 0;
    }
  }
  if (depth == 0 && joined.size() == width) {
    row = std::move(joined);
  }
}

}  // namespace

Grid split_at(std::string_view text, char delimiter) {
  Grid grid;
  RowReader reader(text, delimiter);
  while (reader.find_row()) {
    Row row;
    reader.take_row([&](std::string_view cell) {
      grid.delimiters += row.empty() ? 0 : 1;
      grid.spaced += !row.empty() && (cell.empty() || cell.starts_with(' ')) ? 1 : 0;
      if (delimiter != ' ' || !trim(cell).empty()) {
        row.push_back(trim(cell));
      }
    });
    // Markdown's outer bars are borders.
    if (delimiter == '|' && row.size() > 2 && row.front().empty() && row.back().empty()) {
      row.pop_back();
      row.erase(row.begin());
    }
    if (delimiter == ',' && !grid.rows.empty() && row.size() > grid.rows.front().size()) {
      rejoin_brackets(row, grid.rows.front().size());
    }
    grid.rows.push_back(std::move(row));
  }
  grid.has_divider = reader.has_divider();
  return grid;
}

Grid split_at_gaps(std::string_view text) {
  Grid grid;
  for (RowReader reader(text, ' '); reader.find_row();) {
    Row& row = grid.rows.emplace_back();
    for (std::string_view rest = trim(reader.take_whole_line()); !rest.empty();) {
      row.push_back(rest.substr(0, rest.find("  ")));
      rest = trim(rest.substr(row.back().size()));
    }
  }
  return grid;
}

Grid split_at_gutters(std::string_view text) {
  std::vector<std::string_view> lines;
  std::vector<char> occupied;
  std::size_t with_wide_gap = 0;
  RowReader reader(text, ' ');
  while (reader.find_row()) {
    const std::string_view line = lines.emplace_back(reader.take_whole_line());
    with_wide_gap += contains(trim(line), "  ") ? 1 : 0;
    occupied.resize(std::max(occupied.size(), line.size()));
    for_each_column(line, [&](std::size_t offset, std::size_t column) {
      occupied[column] = occupied[column] != 0 || line[offset] != ' ' ? 1 : 0;
    });
  }
  if (with_wide_gap * 2 < lines.size()) {
    return {};
  }
  Grid grid{.has_divider = reader.has_divider()};
  for (const std::string_view line : lines) {
    Row& row = grid.rows.emplace_back();
    std::size_t start = std::string_view::npos;
    for_each_column(line, [&](std::size_t offset, std::size_t column) {
      if (occupied[column] != 0) {
        start = std::min(start, offset);
      } else if (start != std::string_view::npos) {
        row.push_back(trim(line.substr(start, offset - start)));
        start = std::string_view::npos;
      }
    });
    if (start != std::string_view::npos) {
      row.push_back(trim(line.substr(start)));
    }
  }
  return grid;
}

std::size_t count_rows(std::string_view text, char delimiter) {
  std::size_t rows = 0;
  for (RowReader reader(text, delimiter); reader.find_row(); ++rows) {
    reader.take_row([](std::string_view) {});
  }
  return rows;
}

}  // namespace snipgate::pastes
