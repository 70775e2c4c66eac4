// Statements with a block, apart from `match`.
#include "analyzer/syntax/lowering.h"

namespace snipgate {

void Lowering::statement(NodeId parent, Role role) {
  if (next_form() < Form::kClass) {
    simple_statements(parent, role);
    return;
  }
  const Shape shape = take_shape();
  append(parent, role, close(compound_statement(shape.form)));
  leave(shape);
}

NodeId Lowering::compound_statement(Form form) {
  switch (form) {
    case Form::kIf:
      return if_statement();
    case Form::kFor:
      return for_statement();
    case Form::kTry:
      return try_statement();
    case Form::kWith:
      return with_statement();
    case Form::kMatch:
      return match_statement();
    case Form::kDecorated:
      return decorated();
    case Form::kWhile: {
      const NodeId node = leaf(Kind::kWhile);
      append(node, Role::kTest, named_expression());
      block(node, Role::kBody);
      optional_block(node, TokenKind::kElse, Role::kElse);
      return node;
    }
    default:
      return definition(form, {});
  }
}

void Lowering::block(NodeId parent, Role role) {
  expect(TokenKind::kColon);
  if (!accept(TokenKind::kNewline)) {
    simple_statements(parent, role);
    return;
  }
  expect(TokenKind::kIndent);
  do {
    statement(parent, role);
  } while (!finding_ && !accept(TokenKind::kDedent));
}

void Lowering::optional_block(NodeId parent, TokenKind keyword, Role role) {
  if (accept(keyword)) {
    block(parent, role);
  }
}

NodeId Lowering::open_maybe_async(Kind kind, TokenKind keyword) {
  const NodeId node = open(kind);
  nodes_[node].is_async = accept(TokenKind::kAsync);
  expect(keyword);
  return node;
}

NodeId Lowering::if_statement() {
  const NodeId node = leaf(Kind::kIf);
  append(node, Role::kTest, named_expression());
  block(node, Role::kBody);
  if (at(TokenKind::kElif)) {
    append(node, Role::kElse, nested([this] { return if_statement(); }));
  } else {
    optional_block(node, TokenKind::kElse, Role::kElse);
  }
  return close(node);
}

NodeId Lowering::for_statement() {
  const NodeId node = open_maybe_async(Kind::kFor, TokenKind::kFor);
  append(node, Role::kTarget, as_target(tuple_of(&Lowering::star_target)));
  expect(TokenKind::kIn);
  append(node, Role::kIter, star_expressions());
  block(node, Role::kBody);
  optional_block(node, TokenKind::kElse, Role::kElse);
  return node;
}

NodeId Lowering::try_statement() {
  const NodeId node = leaf(Kind::kTry);
  block(node, Role::kBody);
  if (!at(TokenKind::kExcept) && !at(TokenKind::kFinally)) {
    fail(token().span, {"A `try` block needs an `except` or a `finally` block after it.",
                        "Add one at the indentation of the `try`."});
  }
  for (bool is_first = true; at(TokenKind::kExcept); is_first = false) {
    append(node, Role::kHandler, except_handler(node, is_first));
  }
  optional_block(node, TokenKind::kElse, Role::kElse);
  optional_block(node, TokenKind::kFinally, Role::kFinally);
  return node;
}

NodeId Lowering::except_handler(NodeId statement, bool is_first) {
  const NodeId node = leaf(Kind::kExceptHandler);
  const Kind kind = accept(TokenKind::kStar) ? Kind::kTryStar : Kind::kTry;
  const Span keyword = nodes_[close(node)].span;
  if (kind == Kind::kTryStar) {
    require(keyword, {"`except*`", 11, "Use a plain `except`."});
  }
  if (!is_first && nodes_[statement].kind != kind) {
    fail(keyword, {"One `try` cannot have both `except` and `except*`.", "Use only one of them."});
  }
  nodes_[statement].kind = kind;
  if (kind == Kind::kTryStar || !at(TokenKind::kColon)) {
    const std::uint32_t begin = here();
    NodeId test = expression();
    if (at(TokenKind::kComma)) {
      test = rest_of_tuple(begin, test, &Lowering::expression);
      if (at(TokenKind::kAs)) {
        fail(nodes_[test].span, {"Before `as`, several exception types need brackets.",
                                 "Write `except (A, B) as name:`."});
      }
      require(nodes_[test].span, {"A list of exception types without brackets", 14,
                                  "Write `except (A, B):`, or `except A as name:`."});
    }
    append(node, Role::kTest, test);
    if (accept(TokenKind::kAs)) {
      append(node, Role::kTarget, named(Kind::kName, Context::kStore));
    }
  }
  block(node, Role::kBody);
  return close(node);
}

NodeId Lowering::with_statement() {
  const NodeId node = open_maybe_async(Kind::kWith, TokenKind::kWith);
  // The skeleton has no piece for a bracket that only groups the items.
  const bool in_brackets =
      at(TokenKind::kOpenParen) && skeleton_.pieces_before[at_] == skeleton_.pieces_before[at_ + 1];
  if (in_brackets) {
    advance();
  }
  do {
    const NodeId item = open(Kind::kWithItem);
    append(item, Role::kValue, expression());
    if (accept(TokenKind::kAs)) {
      append(item, Role::kTarget, as_target(star_target()));
    }
    append(node, Role::kItem, close(item));
  } while (accept(TokenKind::kComma) && !(in_brackets && at(TokenKind::kCloseParen)));
  if (in_brackets) {
    expect(TokenKind::kCloseParen);
  }
  block(node, Role::kBody);
  return node;
}

NodeId Lowering::definition(Form form, const std::vector<NodeId>& decorators) {
  if (form != Form::kClass && form != Form::kFunction) {
    return unexpected();
  }
  const NodeId node = form == Form::kClass ? leaf(Kind::kClassDef)
                                           : open_maybe_async(Kind::kFunctionDef, TokenKind::kDef);
  for (const NodeId decorator : decorators) {
    append(node, Role::kDecorator, decorator);
  }
  name(node);
  type_parameters(node);
  if (form == Form::kFunction) {
    expect(TokenKind::kOpenParen);
    parameters(node, TokenKind::kCloseParen);
    expect(TokenKind::kCloseParen);
    if (accept(TokenKind::kArrow)) {
      append(node, Role::kAnnotation, expression());
    }
  } else if (at(TokenKind::kOpenParen)) {
    arguments(node);
  }
  block(node, Role::kBody);
  return node;
}

NodeId Lowering::decorated() {
  std::vector<NodeId> decorators;
  while (accept(TokenKind::kAt)) {
    decorators.push_back(named_expression());
    expect(TokenKind::kNewline);
  }
  if (at(TokenKind::kDedent)) {
    return unexpected();
  }
  const Shape shape = take_shape();
  const NodeId node = definition(shape.form, decorators);
  leave(shape);
  return node;
}

}  // namespace snipgate
