#include "analyzer/source/token.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace snipgate {
namespace {

constexpr auto kFirstKeyword = static_cast<std::size_t>(TokenKind::kFalse);

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
     "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
     "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
     "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"});
static_assert(kFirstKeyword + kKeywords.size() - 1 == static_cast<std::size_t>(TokenKind::kYield));

}  // namespace

bool starts_expression(TokenKind kind) {
  switch (kind) {
    case TokenKind::kFormatStart:
    case TokenKind::kOpenParen:
    case TokenKind::kOpenBracket:
    case TokenKind::kOpenBrace:
    case TokenKind::kAwait:
    case TokenKind::kLambda:
    case TokenKind::kNot:
    case TokenKind::kPlus:
    case TokenKind::kMinus:
    case TokenKind::kTilde:
    case TokenKind::kStar:
      return true;
    default:
      return is_atom(kind);
  }
}

TokenKind classify_word(std::string_view word) {
  auto keyword = std::lower_bound(
      kKeywords.begin(), kKeywords.end(), word.front(),
      [](std::string_view spelling, char initial) { return spelling.front() < initial; });
  for (; keyword != kKeywords.end() && keyword->front() == word.front(); ++keyword) {
    if (*keyword == word) {
      return static_cast<TokenKind>(kFirstKeyword + (keyword - kKeywords.begin()));
    }
  }
  return TokenKind::kName;
}

bool opens_block(TokenKind kind) {
  switch (kind) {
    case TokenKind::kAsync:
    case TokenKind::kClass:
    case TokenKind::kDef:
    case TokenKind::kElif:
    case TokenKind::kElse:
    case TokenKind::kExcept:
    case TokenKind::kFinally:
    case TokenKind::kFor:
    case TokenKind::kIf:
    case TokenKind::kTry:
    case TokenKind::kWhile:
    case TokenKind::kWith:
      return true;
    default:
      return false;
  }
}

}  // namespace snipgate
