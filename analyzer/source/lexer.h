// The strict lexer. It owns indentation, brackets, nesting depth and the extent of every token.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/source/source_options.h"
#include "analyzer/source/span_finding.h"
#include "analyzer/source/token.h"

namespace snipgate {

// Which of two errors CPython reports, when the grammar fails before the lexer does.
enum class Precedence : std::uint8_t {
  kInOrder,    // the grammar's
  kOverrides,  // the lexer's
  kUnclosed,   // the lexer's, a bracket left open, if the grammar fails after that bracket
};

struct Tokens {
  // Without comments and blank lines. The last is a kEnd, or a kInvalid if `finding` is set.
  std::vector<Token> list;
  std::optional<SpanFinding> finding;
  Precedence precedence = Precedence::kInOrder;
};

// `text` is valid UTF-8 without NUL, whose line ends are "\n".
Tokens tokenize(std::string_view text, const SourceOptions& options);

// From a `%` that starts a statement and a physical line, to the end of that line.
struct MagicLine {
  Span span;
  // Whether it stands where a block needs its first statement.
  bool opens_block = false;
  // Whether it stands in the body of a `def` or a `class`.
  bool in_definition = false;
};

// As far as the rest of the text is Python's tokens. `tokenize` refuses each of them.
std::vector<MagicLine> find_magic_lines(std::string_view text);

}  // namespace snipgate
