// Byte ranges, lines and case in plain text. Nothing here depends on the locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "analyzer/source/identifier.h"
#include "analyzer/source/span.h"

namespace snipgate {

// A Span in the width that string functions take and give.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// Every reader limits its input to far less than 4 GiB.
inline Span to_span(Range range) {
  return {static_cast<std::uint32_t>(range.begin), static_cast<std::uint32_t>(range.end)};
}

inline std::string_view part_of(std::string_view text, Range part) {
  return text.substr(part.begin, part.end - part.begin);
}

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

// The line that starts at `begin`, without its LF, CRLF or CR.
inline Range line_from(std::string_view text, std::size_t begin) {
  std::size_t end = begin;
  while (end < text.size() && !is_line_end(text[end])) {
    ++end;
  }
  return {begin, end};
}

// Where the next line starts.
inline std::size_t after_line(std::string_view text, Range line) {
  return std::min(text.size(), line.end + (text.substr(line.end).starts_with("\r\n") ? 2 : 1));
}

// Removes the text up to the first of `separators`, and that separator. Returns the former.
inline std::string_view take_field(std::string_view& text, std::string_view separators) {
  // `find` is many times faster than `find_first_of`.
  const std::string_view field = text.substr(
      0, separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

// Without the spaces, tabs and line ends around it.
inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), to_ascii_lower);
  return lower;
}

// 3 if the text starts with UTF-8's byte order mark, and otherwise 0.
inline std::size_t bom_length(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

}  // namespace snipgate
