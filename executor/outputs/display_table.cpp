#include "executor/outputs/display_table.h"

#include <fmt/format.h>

#include <array>
#include <cstdint>

#include "base/display_html.h"
#include "base/printed_text.h"
#include "base/replace_all.h"
#include "executor/frames.h"

namespace snipgate::executor {
namespace {

// With room for headers, an index and the line of dots, beyond what harness/displays.py sends.
constexpr std::uint64_t kMostShownRows = 200;
constexpr std::uint64_t kMostShownColumns = 100;
constexpr std::uint64_t kLongestShownCell = 200;

std::string cell_as_html(std::string_view tag, std::string_view bytes) {
  std::string text = clean_text(bytes, kLongestShownCell).text;
  replace_all(text, "&", "&amp;");
  replace_all(text, "<", "&lt;");
  replace_all(text, ">", "&gt;");
  replace_all(text, "\"", "&quot;");
  replace_all(text, "'", "&#39;");
  return fmt::format("<{0}>{1}</{0}>", tag, text);
}

}  // namespace

std::optional<std::string> table_as_html(std::string_view table) {
  std::array<std::uint64_t, 4> numbers{};
  const auto fields = decode_fields(table, numbers.size() + kMostShownRows);
  if (!fields || fields->size() < numbers.size()) {
    return std::nullopt;
  }
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    const std::optional<std::uint64_t> number = parse_unsigned((*fields)[at]);
    if (!number) {
      return std::nullopt;
    }
    numbers.at(at) = *number;
  }
  const auto [rows, columns, header_rows, index_columns] = numbers;
  std::string head;
  std::string body;
  for (std::size_t row = 0; numbers.size() + row < fields->size(); ++row) {
    const auto cells = decode_fields((*fields)[numbers.size() + row], kMostShownColumns);
    if (!cells) {
      return std::nullopt;
    }
    std::string& part = row < header_rows ? head : body;
    part += "<tr>";
    for (std::size_t at = 0; at < cells->size(); ++at) {
      part += cell_as_html(row < header_rows || at < index_columns ? "th" : "td", (*cells)[at]);
    }
    part += "</tr>\n";
  }
  return fmt::format(
      "{}\n<caption>{} row{}, {} column{}</caption>\n<thead>\n{}</thead>\n<tbody>\n{}</tbody>\n"
      "</table>\n",
      kTableStart, rows, rows == 1 ? "" : "s", columns, columns == 1 ? "" : "s", head, body);
}

}  // namespace snipgate::executor
