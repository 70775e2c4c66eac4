// Python's spelling of names.
#pragma once

#include <string>
#include <string_view>

namespace snipgate {

// The NFKC form, under which CPython looks a name up. `name` is valid UTF-8.
std::string normalise_identifier(std::string_view name);

// XID_Start or `_`, and XID_Continue. A code point that utf8proc does not know is neither.
bool starts_identifier(char32_t c);
bool continues_identifier(char32_t c);

constexpr bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_ascii_word(char c) { return is_ascii_letter(c) || is_ascii_digit(c) || c == '_'; }
constexpr char to_ascii_lower(char c) {
  return is_ascii_letter(c) ? static_cast<char>(c | 0x20) : c;
}

}  // namespace snipgate
