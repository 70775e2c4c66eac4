// Escapes, measures and colours untrusted text for a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate {

// How one code point, or one invalid byte, is shown.
struct Glyph {
  std::string text;
  std::size_t width = 0;
};

// Controls and invisible formatting characters are spelt out as escapes.
std::vector<Glyph> glyphs_of(std::string_view text);

// The text, cut to `width` columns with an ellipsis if need be.
Glyph fitted(std::string_view text, std::size_t width);

namespace ink {
inline constexpr std::string_view kBold = "1";
inline constexpr std::string_view kFaint = "2";
inline constexpr std::string_view kRed = "1;31";
inline constexpr std::string_view kGreen = "1;32";
inline constexpr std::string_view kYellow = "1;33";
inline constexpr std::string_view kBlue = "1;34";
}  // namespace ink

struct Painter {
  bool colour = false;

  std::string operator()(std::string_view ink, std::string_view text) const;
};

}  // namespace snipgate
