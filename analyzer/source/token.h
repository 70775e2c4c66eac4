// The tokens of Python.
#pragma once

#include <cstdint>
#include <string_view>

#include "analyzer/source/span.h"

namespace snipgate {

enum class TokenKind : std::uint8_t {
  kEnd,
  kInvalid,  // ends a list at the lexer's finding
  kNewline,
  kIndent,
  kDedent,

  kName,  // soft keywords too
  kInteger,
  kFloat,
  kImaginary,
  kString,  // a whole literal without fields, from its prefix to its closing quote

  // An f-string or t-string is  FormatStart (FormatText | field)* FormatEnd,  and a field is
  //   FieldStart expression FieldBreak FieldEcho? FieldConversion?
  //   (FieldSpec (FormatText | field)*)? FieldEnd.
  kFormatStart,
  kFormatText,
  kFormatEnd,
  kFieldStart,
  kFieldBreak,       // empty
  kFieldEcho,        // the `=` and the space after it
  kFieldConversion,  // the letter
  kFieldSpec,        // the `:`
  kFieldEnd,

  // Keywords, in the order of their spellings.
  kFalse,
  kNone,
  kTrue,
  kAnd,
  kAs,
  kAssert,
  kAsync,
  kAwait,
  kBreak,
  kClass,
  kContinue,
  kDef,
  kDel,
  kElif,
  kElse,
  kExcept,
  kFinally,
  kFor,
  kFrom,
  kGlobal,
  kIf,
  kImport,
  kIn,
  kIs,
  kLambda,
  kNonlocal,
  kNot,
  kOr,
  kPass,
  kRaise,
  kReturn,
  kTry,
  kWhile,
  kWith,
  kYield,

  kOpenParen,
  kCloseParen,
  kOpenBracket,
  kCloseBracket,
  kOpenBrace,
  kCloseBrace,
  kComma,
  kColon,
  kSemicolon,
  kDot,
  kEllipsis,
  kArrow,
  kAssign,
  kWalrus,
  kTilde,
  kComparison,  // < > <= >= == !=
  kPlus,
  kMinus,
  kStar,
  kAt,
  kSlash,
  kDoubleSlash,
  kPercent,
  kDoubleStar,
  kShiftLeft,
  kShiftRight,
  kBar,
  kCaret,
  kAmpersand,
  kAugmented,  // one of the thirteen above and `=`
  kStray,      // ! $ ? `
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  // Of a kAugmented: the operator before the `=`.
  TokenKind operation = TokenKind::kEnd;
  Span span;
};

constexpr bool is_keyword(TokenKind kind) {
  return kind >= TokenKind::kFalse && kind <= TokenKind::kYield;
}

constexpr bool starts_string(TokenKind kind) {
  return kind == TokenKind::kString || kind == TokenKind::kFormatStart;
}

constexpr bool opens_bracket(TokenKind kind) {
  return kind == TokenKind::kOpenParen || kind == TokenKind::kOpenBracket ||
         kind == TokenKind::kOpenBrace || kind == TokenKind::kFieldStart;
}

constexpr bool closes_bracket(TokenKind kind) {
  return kind == TokenKind::kCloseParen || kind == TokenKind::kCloseBracket ||
         kind == TokenKind::kCloseBrace || kind == TokenKind::kFieldEnd;
}

// A name or a literal that is one token.
constexpr bool is_atom(TokenKind kind) {
  return (kind >= TokenKind::kName && kind <= TokenKind::kString) ||
         (kind >= TokenKind::kFalse && kind <= TokenKind::kTrue) || kind == TokenKind::kEllipsis;
}

constexpr bool ends_operand(TokenKind kind) {
  return is_atom(kind) || closes_bracket(kind) || kind == TokenKind::kFormatEnd;
}

bool starts_expression(TokenKind kind);

// The keyword that `word` spells, or kName.
TokenKind classify_word(std::string_view word);

// Whether a line that starts with this keyword must have a colon and a block.
bool opens_block(TokenKind kind);

}  // namespace snipgate
