// Bytes, lines and words. Nothing here depends on the locale.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate::pastes {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_letter(char c) { return is_upper(c) || (c >= 'a' && c <= 'z'); }
constexpr bool is_wide(char c) { return static_cast<unsigned char>(c) >= 0x80; }
constexpr bool continues_character(char c) { return (static_cast<unsigned char>(c) >> 6) == 2; }
constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }
constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\f' || is_line_end(c); }
constexpr bool is_one_of(char c, std::string_view set) {
  return set.find(c) != std::string_view::npos;
}
constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Removes the first line from `text`, and gives it without its LF, CR or CRLF.
std::string_view take_line(std::string_view& text);
std::string_view without_blank_lines_in_front(std::string_view text);

// The start of the text, in whole lines where it has any. Kinds are told from this much, which
// bounds the memory that tokens and cells take.
std::string_view window_of(std::string_view text);

class WordSet {
 public:
  // `words` is a literal, with spaces between the words.
  explicit WordSet(std::string_view words);
  bool has(std::string_view word) const;

 private:
  std::vector<std::string_view> sorted_;
};

}  // namespace snipgate::pastes
