// The `match` statement and its patterns.
#include "analyzer/syntax/lowering.h"

namespace snipgate {

NodeId Lowering::match_statement() {
  const NodeId node = leaf(Kind::kMatch);
  append(node, Role::kValue, tuple_of(&Lowering::star_named_expression));
  expect(TokenKind::kColon);
  expect(TokenKind::kNewline);
  expect(TokenKind::kIndent);
  do {
    append(node, Role::kItem, match_case());
  } while (!finding_ && !accept(TokenKind::kDedent));
  return node;
}

NodeId Lowering::match_case() {
  if (spelling(token().span) != "case") {
    return unexpected();
  }
  const NodeId node = leaf(Kind::kMatchCase);
  const std::uint32_t begin = here();
  NodeId first = maybe_star_pattern();
  if (at(TokenKind::kComma) || nodes_[first].kind == Kind::kMatchStar) {
    first = close(open_sequence_pattern(begin, first));
  }
  append(node, Role::kPattern, first);
  if (accept(TokenKind::kIf)) {
    append(node, Role::kTest, named_expression());
  }
  block(node, Role::kBody);
  return close(node);
}

// A sequence without square brackets, which needs a comma after its first pattern.
NodeId Lowering::open_sequence_pattern(std::uint32_t begin, NodeId first) {
  const NodeId node = wrap(Kind::kMatchSequence, begin, Role::kPattern, first);
  expect(TokenKind::kComma);
  sequence_elements(node);
  return node;
}

void Lowering::sequence_elements(NodeId sequence) {
  while (starts_expression(token().kind)) {
    append(sequence, Role::kPattern, maybe_star_pattern());
    if (!accept(TokenKind::kComma)) {
      break;
    }
  }
}

NodeId Lowering::maybe_star_pattern() {
  if (!at(TokenKind::kStar)) {
    return pattern();
  }
  const NodeId node = leaf(Kind::kMatchStar);
  if (at_wildcard()) {
    advance();
  } else {
    append(node, Role::kTarget, capture());
  }
  return close(node);
}

NodeId Lowering::pattern() {
  const std::uint32_t begin = here();
  NodeId node = closed_pattern();
  if (at(TokenKind::kBar)) {
    node = wrap(Kind::kMatchOr, begin, Role::kPattern, node);
    while (accept(TokenKind::kBar)) {
      append(node, Role::kPattern, closed_pattern());
    }
    close(node);
  }
  if (accept(TokenKind::kAs)) {
    node = wrap(Kind::kMatchAs, begin, Role::kPattern, node);
    append(node, Role::kTarget, capture());
    close(node);
  }
  return node;
}

NodeId Lowering::closed_pattern() {
  if (at(TokenKind::kStar)) {
    return unexpected();
  }
  if (next_form() != Form::kUnknown) {
    const Shape shape = take_shape();
    const NodeId node = bracketed_pattern(shape.form);
    leave(shape);
    return node;
  }
  if (at_wildcard()) {
    return leaf(Kind::kMatchAs);
  }
  const bool captures = at(TokenKind::kName) && kind_ahead(1) != TokenKind::kDot;
  const NodeId node = open(captures ? Kind::kMatchAs : Kind::kMatchValue);
  append(node, captures ? Role::kTarget : Role::kValue, captures ? capture() : pattern_value());
  return close(node);
}

NodeId Lowering::bracketed_pattern(Form form) {
  if (form == Form::kClassPattern) {
    return class_pattern();
  }
  if (form == Form::kDict && at(TokenKind::kOpenBrace)) {
    return mapping_pattern();
  }
  const std::uint32_t begin = here();
  if (form == Form::kList ||
      (form == Form::kParentheses && kind_ahead(1) == TokenKind::kCloseParen)) {
    const NodeId node = leaf(Kind::kMatchSequence);
    sequence_elements(node);
    expect(form == Form::kList ? TokenKind::kCloseBracket : TokenKind::kCloseParen);
    return close(node);
  }
  expect(TokenKind::kOpenParen);
  const NodeId first = maybe_star_pattern();
  if (nodes_[first].kind != Kind::kMatchStar && accept(TokenKind::kCloseParen)) {
    return first;
  }
  const NodeId node = open_sequence_pattern(begin, first);
  expect(TokenKind::kCloseParen);
  return close(node);
}

NodeId Lowering::mapping_pattern() {
  const NodeId node = leaf(Kind::kMatchMapping);
  while (!at(TokenKind::kCloseBrace)) {
    if (accept(TokenKind::kDoubleStar)) {
      append(node, Role::kTarget, capture());
      accept(TokenKind::kComma);
      break;
    }
    if (at(TokenKind::kName) && kind_ahead(1) != TokenKind::kDot) {
      fail(token().span, {"A plain name cannot be a key in a mapping pattern.",
                          "Use a literal or a dotted name."});
    }
    append(node, Role::kKey, pattern_value());
    expect(TokenKind::kColon);
    append(node, Role::kPattern, pattern());
    if (!accept(TokenKind::kComma)) {
      break;
    }
  }
  expect(TokenKind::kCloseBrace);
  return close(node);
}

NodeId Lowering::class_pattern() {
  if (at_wildcard()) {
    return unexpected();
  }
  const NodeId node = open(Kind::kMatchClass);
  append(node, Role::kValue, pattern_value());
  expect(TokenKind::kOpenParen);
  for (bool after_keyword = false, is_first = true; !at(TokenKind::kCloseParen); is_first = false) {
    // After a positional pattern, CPython commits to `_` as another one.
    const bool may_be_keyword = is_first || after_keyword || !at_wildcard();
    if (may_be_keyword && at(TokenKind::kName) && kind_ahead(1) == TokenKind::kAssign) {
      after_keyword = true;
      const NodeId keyword = named(Kind::kMatchKeyword);
      advance();
      append(keyword, Role::kPattern, pattern());
      append(node, Role::kPattern, close(keyword));
    } else if (after_keyword) {
      fail(token().span, {"A positional pattern follows a keyword pattern.",
                          "Put the positional patterns first."});
    } else {
      append(node, Role::kPattern, pattern());
    }
    if (!accept(TokenKind::kComma)) {
      break;
    }
  }
  expect(TokenKind::kCloseParen);
  return close(node);
}

// A literal, or a name with its attributes.
NodeId Lowering::pattern_value() {
  const std::uint32_t begin = here();
  if (at(TokenKind::kName)) {
    NodeId node = named(Kind::kName);
    while (accept(TokenKind::kDot)) {
      node = wrap(Kind::kAttribute, begin, Role::kValue, node);
      name(node);
      close(node);
    }
    return node;
  }
  if (at(TokenKind::kTrue) || at(TokenKind::kFalse) || at(TokenKind::kNone) ||
      starts_string(token().kind)) {
    const NodeId node = atom();
    if (nodes_[node].kind == Kind::kJoinedStr || nodes_[node].kind == Kind::kTemplateStr) {
      fail(nodes_[node].span, {"A pattern cannot be an f-string.", "Compare in an `if` guard."});
    }
    return node;
  }
  const bool is_real = kind_ahead(at_sign() ? 1 : 0) != TokenKind::kImaginary;
  const NodeId real = pattern_number();
  if (!at_sign()) {
    return real;
  }
  if (!is_real || kind_ahead(1) != TokenKind::kImaginary) {
    fail(token().span, {"A pattern cannot compute; only `real + imaginary` is allowed.",
                        "Write the result, or compare in an `if` guard."});
  }
  const NodeId sum = wrap(Kind::kBinOp, begin, Role::kLeft, real);
  nodes_[sum].op = infix_of(token().kind).op;
  advance();
  append(sum, Role::kRight, atom());
  return close(sum);
}

NodeId Lowering::pattern_number() {
  const Span start = token().span;
  const Op sign = accept(TokenKind::kMinus)  ? Op::kMinus
                  : accept(TokenKind::kPlus) ? Op::kPlus
                                             : Op::kNone;
  if (!at(TokenKind::kInteger) && !at(TokenKind::kFloat) && !at(TokenKind::kImaginary)) {
    return unexpected();
  }
  const NodeId number = atom();
  if (sign == Op::kNone) {
    return number;
  }
  if (sign == Op::kPlus) {
    require(start, {"A `+` before a number in a pattern", 15, "Remove the `+`."});
  }
  const NodeId node = wrap(Kind::kUnaryOp, start.begin, Role::kValue, number);
  nodes_[node].op = sign;
  return close(node);
}

NodeId Lowering::capture() {
  if (at_wildcard()) {
    fail(token().span, {"`_` cannot capture a value here.", "Use another name, or leave it out."});
  }
  return named(Kind::kName, Context::kStore);
}

bool Lowering::at_wildcard() const { return spelling(token().span) == "_"; }

}  // namespace snipgate
