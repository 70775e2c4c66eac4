// Templates of `str.format`, read as CPython reads them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate {

// Literal text, then at most one field.
struct FormatPiece {
  std::string literal;
  bool has_field = false;
  // What stands before any `.attribute` or `[index]`.
  std::string_view argument;
  // The field follows attributes or indices.
  bool navigates = false;
  std::string_view conversion;
  std::string_view spec;
};

struct FormatString {
  std::vector<FormatPiece> pieces;
  // Every attribute that a field reads, those in nested specs too.
  std::vector<std::string_view> attributes;
};

// Gives nothing for a malformed template. CPython reads the fields before the error, so such a
// template is not harmless.
std::optional<FormatString> parse_format_string(std::string_view text);

}  // namespace snipgate
