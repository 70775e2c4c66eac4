// The classifier's tests on characters, and its sets of words. Nothing here depends on the locale.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>
#include "analyzer/source/encoding.h"
#include "analyzer/source/text.h"

namespace snipgate::pastes {

constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\f' || is_line_end(c); }
constexpr bool is_one_of(char c, std::string_view set) {
  return set.find(c) != std::string_view::npos;
}
constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view trim(std::string_view text);

// Removes the first line from `text`, and gives it without its LF, CR or CRLF.
std::string_view take_line(std::string_view& text);
std::string_view without_leading_blank_lines(std::string_view text);

// The start of the text, in whole lines where it has any. Kinds are told from this much, which
// bounds the memory that tokens and cells take.
std::string_view sample_of(std::string_view text);

class WordSet {
 public:
  // `words` is a literal, with spaces between the words.
  explicit WordSet(std::string_view words);
  bool has(std::string_view word) const;

 private:
  std::vector<std::string_view> sorted_;
};

}  // namespace snipgate::pastes
