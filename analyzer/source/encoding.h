// Decodes UTF-8, and finds the bytes and coding lines that a source may not have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/source/span_finding.h"

namespace snipgate {

constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr bool is_continuation_byte(char c) { return (static_cast<unsigned char>(c) >> 6) == 2; }

struct CodePoint {
  char32_t value = 0;
  // In bytes; 0 where the text is not UTF-8.
  std::uint32_t length = 0;
};

CodePoint first_code_point(std::string_view text);
std::size_t count_code_points(std::string_view text);
void append_utf8(std::string& text, char32_t code_point);

// Invalid UTF-8, NUL or a bidirectional control.
std::optional<SpanFinding> find_forbidden_bytes(std::string_view text);

// A comment from which CPython would take a codec other than UTF-8. Line ends are "\n".
std::optional<SpanFinding> find_foreign_coding_line(std::string_view text);

}  // namespace snipgate
