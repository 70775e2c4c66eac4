// Attributes, calls, subscripts, displays and comprehensions.
#include <optional>

#include "analyzer/syntax/lowering.h"

namespace snipgate {

NodeId Lowering::trailer(Form form) {
  const std::uint32_t begin = here();
  const NodeId value = primary();
  if (form == Form::kAttribute) {
    const NodeId node = wrap(Kind::kAttribute, begin, Role::kValue, value);
    expect(TokenKind::kDot);
    name(node);
    return close(node);
  }
  if (form == Form::kSubscript) {
    const NodeId node = wrap(Kind::kSubscript, begin, Role::kValue, value);
    expect(TokenKind::kOpenBracket);
    append(node, Role::kIndex, subscript_index());
    expect(TokenKind::kCloseBracket);
    return close(node);
  }
  const NodeId node = wrap(Kind::kCall, begin, Role::kFunction, value);
  if (next_form() == Form::kGenerator) {
    append(node, Role::kArgument, primary());
  } else {
    arguments(node);
  }
  return close(node);
}

NodeId Lowering::bracketed(Form form) {
  if (starts_string(token().kind)) {
    return form == Form::kSet ? strings() : unexpected();
  }
  constexpr Rule kElement = &Lowering::star_named_expression;
  switch (form) {
    case Form::kParentheses:
      return parenthesised();
    case Form::kList:
      return display(Kind::kList, kElement, TokenKind::kCloseBracket);
    case Form::kSet:
      return display(Kind::kSet, kElement, TokenKind::kCloseBrace);
    case Form::kDict:
      return display(Kind::kDict, &Lowering::dict_entry, TokenKind::kCloseBrace);
    case Form::kGenerator:
      return comprehension(Kind::kGeneratorExp, &Lowering::generator_element,
                           TokenKind::kCloseParen);
    case Form::kListComprehension:
      return comprehension(Kind::kListComp, kElement, TokenKind::kCloseBracket);
    case Form::kSetComprehension:
      return comprehension(Kind::kSetComp, kElement, TokenKind::kCloseBrace);
    case Form::kDictComprehension:
      return comprehension(Kind::kDictComp, &Lowering::dict_comprehension_entry,
                           TokenKind::kCloseBrace);
    default:
      return unexpected();
  }
}

NodeId Lowering::parenthesised() {
  if (kind_ahead(1) == TokenKind::kCloseParen) {
    return display(Kind::kTuple, &Lowering::expression, TokenKind::kCloseParen);
  }
  const std::uint32_t begin = here();
  expect(TokenKind::kOpenParen);
  const bool yields = at(TokenKind::kYield);
  const NodeId first = yields ? yield_expression() : star_named_expression();
  if (!yields && at(TokenKind::kComma)) {
    const NodeId tuple = rest_of_tuple(begin, first, &Lowering::star_named_expression);
    expect(TokenKind::kCloseParen);
    return close(tuple);
  }
  if (nodes_[first].kind == Kind::kStarred) {
    fail(nodes_[first].span,
         {"A starred value cannot stand alone in brackets.", "Add a comma to make a tuple."});
  }
  expect(TokenKind::kCloseParen);
  return first;
}

NodeId Lowering::display(Kind kind, Rule element, TokenKind closer) {
  const NodeId node = leaf(kind);
  while (!at(closer)) {
    append(node, Role::kElement, (this->*element)());
    if (!accept(TokenKind::kComma)) {
      break;
    }
  }
  expect(closer);
  return close(node);
}

NodeId Lowering::comprehension(Kind kind, Rule element, TokenKind closer) {
  const NodeId node = leaf(kind);
  const NodeId value = (this->*element)();
  if (nodes_[value].kind == Kind::kStarred || nodes_[value].kind == Kind::kDoubleStarred) {
    require(nodes_[value].span,
            {"Unpacking in a comprehension", 15, "Add a second `for` over the inner values."});
  }
  append(node, Role::kElement, value);
  do {
    const NodeId clause = open_maybe_async(Kind::kComprehension, TokenKind::kFor);
    append(clause, Role::kTarget, as_target(tuple_of(&Lowering::star_target)));
    expect(TokenKind::kIn);
    append(clause, Role::kIter, operation(Binding::kOr));
    while (accept(TokenKind::kIf)) {
      append(clause, Role::kTest, operation(Binding::kOr));
    }
    append(node, Role::kGenerator, close(clause));
  } while (at(TokenKind::kFor) || at(TokenKind::kAsync));
  if (kind == Kind::kGeneratorExp && at(TokenKind::kComma)) {
    fail({nodes_[value].span.begin, code_end_},
         {"A generator expression beside other values needs brackets of its own.",
          "Write `f((x for x in values), other)`."});
  }
  expect(closer);
  return close(node);
}

// In these two, CPython lets a star take any expression, as it does in a call.
NodeId Lowering::generator_element() {
  return at(TokenKind::kStar) ? marked(Kind::kStarred, &Lowering::expression) : named_expression();
}

NodeId Lowering::dict_comprehension_entry() {
  return at(TokenKind::kDoubleStar) ? marked(Kind::kDoubleStarred, &Lowering::expression)
                                    : dict_entry();
}

NodeId Lowering::dict_entry() {
  if (at(TokenKind::kDoubleStar)) {
    return marked(Kind::kDoubleStarred, &Lowering::bitwise_or);
  }
  const NodeId pair = open(Kind::kPair);
  append(pair, Role::kKey, expression());
  expect(TokenKind::kColon);
  append(pair, Role::kValue, expression());
  return close(pair);
}

void Lowering::arguments(NodeId owner) {
  bool after_keyword = false;
  bool after_mapping = false;
  std::optional<Span> late;
  expect(TokenKind::kOpenParen);
  while (!at(TokenKind::kCloseParen)) {
    const NodeId node = argument();
    append(owner, Role::kArgument, node);
    const Kind kind = nodes_[node].kind;
    if (kind == Kind::kKeyword || kind == Kind::kDoubleStarred) {
      after_keyword = true;
      after_mapping = after_mapping || kind == Kind::kDoubleStarred;
    } else if (kind == Kind::kStarred && after_mapping) {
      fail(nodes_[node].span,
           {"A `*` argument follows a `**` argument.", "Put it before the `**`."});
    } else if (kind != Kind::kStarred && after_keyword && !late) {
      late = nodes_[node].span;
    }
    if (!accept(TokenKind::kComma)) {
      break;
    }
  }
  if (late && !finding_) {
    // CPython reports the line on which the arguments end.
    const bool on_last_line = spelling({late->begin, here()}).find('\n') == std::string_view::npos;
    fail(on_last_line ? *late : token().span,
         {"In this call, a positional argument follows a keyword argument.",
          "Put the positional arguments first, or name this one too."});
  }
  expect(TokenKind::kCloseParen);
}

NodeId Lowering::argument() {
  if (at(TokenKind::kStar) || at(TokenKind::kDoubleStar)) {
    return marked(at(TokenKind::kStar) ? Kind::kStarred : Kind::kDoubleStarred,
                  &Lowering::expression);
  }
  if (!at(TokenKind::kName) || kind_ahead(1) != TokenKind::kAssign) {
    return named_expression();
  }
  const NodeId node = named(Kind::kKeyword);
  advance();
  append(node, Role::kValue, expression());
  return close(node);
}

NodeId Lowering::subscript_index() {
  const std::uint32_t begin = here();
  const NodeId first = slice();
  if (!at(TokenKind::kComma) && nodes_[first].kind != Kind::kStarred) {
    return first;
  }
  const NodeId tuple = wrap(Kind::kTuple, begin, Role::kElement, first);
  while (accept(TokenKind::kComma) && !at(TokenKind::kCloseBracket)) {
    append(tuple, Role::kElement, slice());
  }
  return close(tuple);
}

NodeId Lowering::slice() {
  if (at(TokenKind::kStar)) {
    require(token().span, {"A `*` in a subscript", 11, "Put the index in a tuple: `a[(*b,)]`."});
    return marked(Kind::kStarred, &Lowering::expression);
  }
  if (kind_ahead(1) == TokenKind::kWalrus) {
    return named_expression();
  }
  const std::uint32_t begin = here();
  const NodeId lower = at(TokenKind::kColon) ? kNoNode : expression();
  if (lower != kNoNode && !at(TokenKind::kColon)) {
    return lower;
  }
  const NodeId node = open(Kind::kSlice, begin);
  if (lower != kNoNode) {
    append(node, Role::kLower, lower);
  }
  for (const Role role : {Role::kUpper, Role::kStep}) {
    if (accept(TokenKind::kColon) && starts_expression(token().kind)) {
      append(node, role, expression());
    }
  }
  return close(node);
}

}  // namespace snipgate
