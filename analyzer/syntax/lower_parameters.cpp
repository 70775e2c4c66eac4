// Parameters of functions and lambdas, and type parameters.
#include "analyzer/syntax/lowering.h"

namespace snipgate {
namespace {

constexpr Wording kParameterOrder{
    "The parameters are out of order.",
    "Write `def f(a, /, b, *args, c, **options)`, with each of `/`, `*` and `**` at most once."};

}  // namespace

void Lowering::parameters(NodeId owner, TokenKind closer) {
  const bool annotated = closer == TokenKind::kCloseParen;
  ParameterKind next = ParameterKind::kPlain;
  bool may_take_slash = false;
  bool after_slash = false;
  bool after_default = false;
  while (!at(closer)) {
    const Span first = token().span;
    if (next == ParameterKind::kDoubleStar ||
        (at(TokenKind::kStar) && next != ParameterKind::kPlain) ||
        (at(TokenKind::kSlash) && !may_take_slash)) {
      fail(first, kParameterOrder);
    }
    may_take_slash = false;
    if (accept(TokenKind::kSlash)) {
      after_slash = true;
      for (const NodeId earlier : nodes_.tree().children(owner, Role::kParameter)) {
        nodes_[earlier].parameter = ParameterKind::kPositionalOnly;
      }
    } else if (accept(TokenKind::kDoubleStar)) {
      next = ParameterKind::kDoubleStar;
      append(owner, Role::kParameter, parameter(next, annotated));
    } else if (accept(TokenKind::kStar)) {
      next = ParameterKind::kKeywordOnly;
      if (!at(TokenKind::kComma)) {
        append(owner, Role::kParameter, parameter(ParameterKind::kStar, annotated));
      } else if (kind_ahead(1) != TokenKind::kName) {
        fail(first,
             {"A bare `*` needs a named parameter after it.", "Add one, or remove the `*`."});
      }
    } else {
      const NodeId node = parameter(next, annotated);
      append(owner, Role::kParameter, node);
      const bool has_default = nodes_.tree().child(node, Role::kDefault) != kNoNode;
      if (next == ParameterKind::kPlain && after_default && !has_default) {
        fail(first, {"A parameter without a default follows one with a default.",
                     "Move it forward, or give it a default."});
      }
      after_default = after_default || has_default;
      may_take_slash = next == ParameterKind::kPlain && !after_slash;
    }
    if (!accept(TokenKind::kComma)) {
      break;
    }
  }
}

NodeId Lowering::parameter(ParameterKind kind, bool annotated) {
  const NodeId node = named(Kind::kParameter);
  nodes_[node].parameter = kind;
  if (annotated && accept(TokenKind::kColon)) {
    const bool unpacks = kind == ParameterKind::kStar && at(TokenKind::kStar);
    if (unpacks) {
      require(token().span, {"A `*` in an annotation", 11, "Remove the annotation."});
    }
    append(node, Role::kAnnotation, unpacks ? star_expression() : expression());
  }
  if (kind != ParameterKind::kStar && kind != ParameterKind::kDoubleStar &&
      accept(TokenKind::kAssign)) {
    append(node, Role::kDefault, expression());
  }
  return close(node);
}

void Lowering::type_parameters(NodeId owner) {
  if (!at(TokenKind::kOpenBracket)) {
    return;
  }
  require(token().span, {"A type parameter list", 12, "Remove it, or use `typing.TypeVar`."});
  advance();
  do {
    const NodeId node = open(Kind::kTypeParam);
    const ParameterKind kind = accept(TokenKind::kStar)         ? ParameterKind::kStar
                               : accept(TokenKind::kDoubleStar) ? ParameterKind::kDoubleStar
                                                                : ParameterKind::kPlain;
    nodes_[node].parameter = kind;
    name(node);
    if (kind == ParameterKind::kPlain && accept(TokenKind::kColon)) {
      append(node, Role::kAnnotation, expression());
    }
    if (at(TokenKind::kAssign)) {
      require(token().span, {"A default for a type parameter", 13, "Remove the default."});
      advance();
      append(node, Role::kDefault, kind == ParameterKind::kStar ? star_expression() : expression());
    }
    append(owner, Role::kTypeParam, close(node));
  } while (accept(TokenKind::kComma) && !at(TokenKind::kCloseBracket));
  expect(TokenKind::kCloseBracket);
}

}  // namespace snipgate
