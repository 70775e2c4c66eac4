// Statements without a block.
#include <string>
#include <utility>

#include "analyzer/syntax/diagnosis.h"
#include "analyzer/syntax/lowering.h"

namespace snipgate {
namespace {

bool is_single_target(Kind kind) {
  return kind == Kind::kName || kind == Kind::kAttribute || kind == Kind::kSubscript;
}

}  // namespace

void Lowering::simple_statements(NodeId parent, Role role) {
  do {
    const Shape shape = take_shape();
    append(parent, role, close(simple_statement(shape.form)));
    leave(shape);
  } while (accept(TokenKind::kSemicolon) && !at(TokenKind::kNewline));
  expect(TokenKind::kNewline);
}

NodeId Lowering::simple_statement(Form form) {
  switch (form) {
    case Form::kExpressionStatement:
      return expression_statement();
    case Form::kImport:
      return import_statement();
    case Form::kImportFrom:
      return import_from();
    case Form::kPass:
      return leaf(Kind::kPass);
    case Form::kBreak:
      return leaf(Kind::kBreak);
    case Form::kContinue:
      return leaf(Kind::kContinue);
    case Form::kGlobal:
      return declaration(Kind::kGlobal);
    case Form::kNonlocal:
      return declaration(Kind::kNonlocal);
    case Form::kTypeAlias:
      return type_alias();
    case Form::kReturn: {
      const NodeId node = leaf(Kind::kReturn);
      if (starts_expression(token().kind)) {
        append(node, Role::kValue, star_expressions());
      }
      return node;
    }
    case Form::kRaise: {
      const NodeId node = leaf(Kind::kRaise);
      if (starts_expression(token().kind)) {
        append(node, Role::kValue, expression());
        if (accept(TokenKind::kFrom)) {
          append(node, Role::kCause, expression());
        } else if (at(TokenKind::kComma)) {
          fail(token().span,
               {"`raise` with a comma is Python 2.", "Write `raise Error(message)`."});
        }
      }
      return node;
    }
    case Form::kAssert: {
      const NodeId node = leaf(Kind::kAssert);
      append(node, Role::kTest, expression());
      if (accept(TokenKind::kComma)) {
        append(node, Role::kValue, expression());
      }
      return node;
    }
    case Form::kDelete: {
      const NodeId node = leaf(Kind::kDelete);
      do {
        append(node, Role::kTarget, as_target(expression(), Context::kDelete));
      } while (accept(TokenKind::kComma) && starts_expression(token().kind));
      return node;
    }
    default:
      return unexpected();
  }
}

NodeId Lowering::expression_statement() {
  const std::uint32_t begin = here();
  NodeId value = assigned_value();
  if (at(TokenKind::kColon)) {
    return annotated_assignment(begin, value);
  }
  if (at(TokenKind::kAugmented)) {
    if (!is_single_target(nodes_[value].kind)) {
      fail(nodes_[value].span, kBadTarget);
    }
    const NodeId node = wrap(Kind::kAugAssign, begin, Role::kTarget, as_target(value));
    nodes_[node].op = infix_of(token().operation).op;
    advance();
    append(node, Role::kValue, assigned_value());
    return node;
  }
  const NodeId node = open(at(TokenKind::kAssign) ? Kind::kAssign : Kind::kExpression, begin);
  while (accept(TokenKind::kAssign)) {
    append(node, Role::kTarget, as_target(value));
    value = assigned_value();
  }
  append(node, Role::kValue, value);
  return node;
}

NodeId Lowering::annotated_assignment(std::uint32_t begin, NodeId target) {
  // CPython commits to a leading `(name)` as the whole target, and so refuses `(a).b: int`.
  NodeId head = target;
  while (nodes_[head].span.begin == begin && nodes_[head].first_child != kNoNode &&
         (is_single_target(nodes_[head].kind) || nodes_[head].kind == Kind::kCall)) {
    head = nodes_[head].first_child;
  }
  const bool trails_bracketed_target =
      head != target && nodes_[head].span.begin != begin && is_single_target(nodes_[head].kind);
  if (!is_single_target(nodes_[target].kind) || trails_bracketed_target) {
    fail(nodes_[target].span, {"Only a single name, attribute or subscript can be annotated.",
                               "Annotate each target on a line of its own."});
  }
  const NodeId node = wrap(Kind::kAnnAssign, begin, Role::kTarget, as_target(target));
  advance();
  append(node, Role::kAnnotation, expression());
  if (accept(TokenKind::kAssign)) {
    append(node, Role::kValue, assigned_value());
  }
  return node;
}

NodeId Lowering::assigned_value() {
  return at(TokenKind::kYield) ? yield_expression() : star_expressions();
}

// The only name that the skeleton leaves out before an import is `lazy`.
NodeId Lowering::open_import(Kind kind, TokenKind keyword) {
  const NodeId node = open(kind);
  if (at(TokenKind::kName)) {
    require(token().span, {"A `lazy` import", 15, "Remove `lazy`."});
    nodes_[node].is_lazy = true;
    advance();
  }
  expect(keyword);
  return node;
}

NodeId Lowering::import_statement() {
  const NodeId node = open_import(Kind::kImport, TokenKind::kImport);
  do {
    append(node, Role::kItem, import_alias(true));
  } while (accept(TokenKind::kComma));
  return node;
}

NodeId Lowering::import_from() {
  const NodeId node = open_import(Kind::kImportFrom, TokenKind::kFrom);
  const std::uint32_t begin = here();
  std::string dots;
  for (; at(TokenKind::kDot) || at(TokenKind::kEllipsis); advance()) {
    dots += spelling(token().span);
  }
  if (dots.empty() || at(TokenKind::kName)) {
    dotted_name(node, std::move(dots), begin);
  } else {
    nodes_[node].text = nodes_.keep(std::move(dots));
    nodes_[node].name_span = {begin, code_end_};
  }
  expect(TokenKind::kImport);
  if (at(TokenKind::kStar)) {
    const NodeId star = leaf(Kind::kAlias);
    nodes_[star].text = "*";
    append(node, Role::kItem, star);
    return node;
  }
  const bool in_brackets = accept(TokenKind::kOpenParen);
  do {
    append(node, Role::kItem, import_alias(false));
  } while (accept(TokenKind::kComma) && !(in_brackets && at(TokenKind::kCloseParen)));
  if (in_brackets) {
    expect(TokenKind::kCloseParen);
  }
  return node;
}

NodeId Lowering::import_alias(bool dotted) {
  const NodeId node = open(Kind::kAlias);
  if (dotted) {
    dotted_name(node, {}, here());
  } else {
    name(node);
  }
  if (accept(TokenKind::kAs)) {
    append(node, Role::kTarget, named(Kind::kName, Context::kStore));
  }
  return close(node);
}

// `spelled` holds the dots that lead the name.
void Lowering::dotted_name(NodeId node, std::string spelled, std::uint32_t begin) {
  spelled += take_name();
  while (accept(TokenKind::kDot)) {
    spelled.append(".").append(take_name());
  }
  nodes_[node].text = nodes_.keep(std::move(spelled));
  nodes_[node].name_span = {begin, code_end_};
}

NodeId Lowering::declaration(Kind kind) {
  const NodeId node = leaf(kind);
  do {
    append(node, Role::kItem, named(Kind::kIdentifier));
  } while (accept(TokenKind::kComma));
  return node;
}

NodeId Lowering::type_alias() {
  const NodeId node = leaf(Kind::kTypeAlias);
  const Span keyword = nodes_[node].span;
  append(node, Role::kTarget, named(Kind::kName, Context::kStore));
  require(keyword, {"The `type` statement", 12, "Use a plain assignment."});
  type_parameters(node);
  expect(TokenKind::kAssign);
  append(node, Role::kValue, expression());
  return node;
}

}  // namespace snipgate
