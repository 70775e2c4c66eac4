// What a paste is taken for. See docs/classify.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace snipgate::pastes {

enum class Kind : std::uint8_t { kNone, kCode, kFormula, kTable };

// The views are of string literals, never of the paste.
struct Verdict {
  Kind kind = Kind::kNone;
  std::string_view reason;
  std::string_view language;
  // Zero for a table that no single character splits.
  char delimiter = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
};

inline constexpr std::string_view kPython = "python";
inline constexpr std::string_view kJavaScript = "javascript";
inline constexpr std::string_view kR = "r";

}  // namespace snipgate::pastes
