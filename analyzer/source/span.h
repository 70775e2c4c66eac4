// Byte ranges and line-and-column positions in a text.
#pragma once

#include <compare>
#include <cstdint>

namespace snipgate {

// Byte offsets, usually into Source::text(); the end is exclusive. Small, as every node has two.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison.
  friend auto operator<=>(const Span&, const Span&) = default;
};

// Lines and columns start at 1, and columns count code points.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated comparison.
  friend auto operator<=>(const Position&, const Position&) = default;
};

}  // namespace snipgate
