// Why a text could not be read as Python, and the settings under which it is read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "analyzer/source/span.h"
#include "snipgate/finding.h"

namespace snipgate {

// Python 3.x, by its minor number.
inline constexpr int kOldestPython = 10;
inline constexpr int kNewestPython = 14;

struct ReadOptions {
  // Sizes are those of the admitted text, so that a BOM or CRLF never changes a verdict.
  std::size_t max_bytes = std::size_t{16} * 1024;
  std::size_t max_characters = 6000;
  std::size_t max_lines = 6000;
  // Open brackets and f-string fields, and, counted apart, open blocks. CPython's own ceilings
  // hold above this.
  std::size_t max_nesting = 50;
  int python = kNewestPython;
};

enum class ProblemKind : std::uint8_t {
  kEncoding,     // not UTF-8, another coding line, NUL, bidirectional controls
  kFence,        // Markdown around the code
  kSize,         // past max_bytes, max_characters or max_lines
  kNesting,      // past max_nesting or kMaxTreeDepth
  kSyntax,       // CPython's compile refuses it
  kNewerSyntax,  // valid only in a Python newer than ReadOptions::python
};

// Counting may have stopped early, so the true figure can be higher than `measured`.
inline PassedCap passed_cap(std::size_t measured, std::size_t limit) {
  return {static_cast<double>(measured), static_cast<double>(limit)};
}

// The message and the hint go to a model, so they never quote the snippet.
struct Problem {
  ProblemKind kind = ProblemKind::kSyntax;
  Position begin;
  Position end;
  std::string message;
  std::string hint;
  std::optional<PassedCap> cap;
};

}  // namespace snipgate
