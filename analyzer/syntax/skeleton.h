// The text that tree-sitter parses: the lexer's tokens, written so that its grammar reads them as
// CPython does. Names are `x`, literals are `0`, comments are gone, indentation is regular, and a
// string with fields is a set of its expressions. No value is ever read from it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/source/token.h"

namespace snipgate {

// One token of the skeleton, and so one leaf of tree-sitter's tree.
struct Piece {
  Span span;
  // The lexer's token for which it was written.
  std::uint32_t token = 0;
};

struct Skeleton {
  std::string text;
  std::vector<Piece> pieces;
  // For each of the lexer's tokens, the number of pieces written for those before it.
  std::vector<std::uint32_t> pieces_before;
};

// At a token that cannot be right, the skeleton ends with a piece that no grammar rule accepts.
Skeleton write_skeleton(std::string_view text, const std::vector<Token>& tokens);

}  // namespace snipgate
