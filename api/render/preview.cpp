// Shows the first and last rows of a table as aligned text.
#include "api/render/preview.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "api/render/formats.h"

namespace snipgate {
namespace {

constexpr std::size_t kRowsInFull = 20;
constexpr std::size_t kRowsAtEachEnd = 5;
constexpr std::size_t kWidestCell = 32;
// Enough for any float, and for a time with nanoseconds and a zone.
constexpr std::size_t kWidestNumber = 40;
constexpr std::string_view kGap = "  ";

Glyph shown_cell(const TableColumn& column, std::size_t row) {
  const bool is_text = column.type == "text" && column.dtype != "decimal";
  return fitted(column.cells[row], is_text ? kWidestCell : kWidestNumber);
}

// The name, the type, and the cells that are shown.
std::vector<Glyph> shown_column(const TableColumn& column, std::size_t rows) {
  std::vector<Glyph> lines = {fitted(column.name, kWidestCell), fitted(column.type, kWidestCell)};
  for (std::size_t row = 0; row < rows; ++row) {
    if (rows > kRowsInFull && row == kRowsAtEachEnd) {
      lines.push_back({"…", 1});
      row = rows - kRowsAtEachEnd;
    }
    lines.push_back(shown_cell(column, row));
  }
  return lines;
}

}  // namespace

std::string preview(const ResultTable& table, std::size_t width, const Painter& paint) {
  std::vector<std::string> lines;
  std::size_t used = 0;
  std::size_t shown = 0;
  for (const TableColumn& column : table.columns) {
    const std::vector<Glyph> cells = shown_column(column, table.rows);
    std::size_t widest = 0;
    for (const Glyph& cell : cells) {
      widest = std::max(widest, cell.width);
    }
    used += widest + (shown > 0 ? kGap.size() : 0);
    if (shown > 0 && used > width) {
      break;
    }
    lines.resize(cells.size());
    const bool numeric =
        column.type == "integer" || column.type == "float" || column.dtype == "decimal";
    for (std::size_t at = 0; at < cells.size(); ++at) {
      const std::string padding(widest - cells[at].width, ' ');
      const std::string text =
          at > 1 ? cells[at].text : paint(at == 0 ? ink::kBold : ink::kFaint, cells[at].text);
      lines[at].append(shown > 0 ? kGap : "").append(numeric ? padding + text : text + padding);
    }
    ++shown;
  }
  std::string text;
  for (const std::string& line : lines) {
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text + fmt::format("{}{}, {}{}\n", lines.empty() ? "" : "\n", counted(table.rows, "row"),
                            counted(table.columns.size(), "column"),
                            shown < table.columns.size() ? fmt::format(" ({} shown)", shown) : "");
}

}  // namespace snipgate
