// The size limits and the Python version under which a text is read.
#pragma once

#include <cstddef>

namespace snipgate {

// Python 3.x, by its minor number.
inline constexpr int kOldestPython = 10;
inline constexpr int kNewestPython = 15;

struct SourceOptions {
  // Sizes are those of Source::text(), so that a BOM or CRLF never changes a verdict.
  std::size_t max_bytes = std::size_t{16} * 1024;
  std::size_t max_characters = 6000;
  std::size_t max_lines = 6000;
  // Open brackets and f-string fields, and, counted apart, open blocks. CPython's own ceilings
  // hold above this.
  std::size_t max_nesting = 50;
  int python = kNewestPython;
};

}  // namespace snipgate
