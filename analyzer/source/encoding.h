// UTF-8, and the ways in which a file can fail to be plain UTF-8 text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/source/fault.h"

namespace snipgate {

constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr bool is_continuation_byte(char c) { return (static_cast<unsigned char>(c) >> 6) == 2; }

struct CodePoint {
  char32_t value = 0;
  // In bytes; 0 where the text is not UTF-8.
  std::uint32_t length = 0;
};

CodePoint first_code_point(std::string_view text);
void append_utf8(std::string& text, char32_t code_point);

// UTF-16 or UTF-32, judged by the first bytes alone.
std::optional<Fault> find_wide_encoding(std::string_view bytes);

// Invalid UTF-8, NUL or a bidirectional control.
std::optional<Fault> find_forbidden_bytes(std::string_view text);

// A comment from which CPython would take a codec other than UTF-8. Line ends are "\n".
std::optional<Fault> find_foreign_coding_line(std::string_view text);

}  // namespace snipgate
