// One tokenizer for Python, JavaScript, R and mathematics.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace snipgate::pastes {

enum class TokenKind : std::uint8_t {
  kWord,
  kNumber,
  kString,
  kOperator,
  kOpen,
  kClose,
  kLineEnd,
  kUnclosed
};

struct Token {
  std::string_view text;
  TokenKind kind = TokenKind::kLineEnd;
  // Whether white space comes before it.
  bool spaced = false;
};

// Comments are dropped, and the last token is a line's end. Without a language the text is
// mathematics, which has no strings or comments.
std::vector<Token> tokenize(std::string_view text, std::string_view language);

}  // namespace snipgate::pastes
