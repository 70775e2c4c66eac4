// Expressions outside brackets: tuples, stars, lambdas and operators.
#include "analyzer/syntax/diagnosis.h"
#include "analyzer/syntax/lowering.h"

namespace snipgate {

// One element, or a tuple if a comma follows it.
NodeId Lowering::tuple_of(Rule element) {
  const std::uint32_t begin = here();
  const NodeId first = (this->*element)();
  return at(TokenKind::kComma) ? rest_of_tuple(begin, first, element) : first;
}

NodeId Lowering::rest_of_tuple(std::uint32_t begin, NodeId first, Rule element) {
  const NodeId tuple = wrap(Kind::kTuple, begin, Role::kElement, first);
  while (accept(TokenKind::kComma) && starts_expression(token().kind)) {
    append(tuple, Role::kElement, (this->*element)());
  }
  return close(tuple);
}

NodeId Lowering::star_expression() {
  return at(TokenKind::kStar) ? marked(Kind::kStarred, &Lowering::bitwise_or) : expression();
}

NodeId Lowering::star_named_expression() {
  return at(TokenKind::kStar) ? marked(Kind::kStarred, &Lowering::bitwise_or) : named_expression();
}

// Stops before `in`, which an expression would take for a comparison.
NodeId Lowering::star_target() {
  return at(TokenKind::kStar) ? marked(Kind::kStarred, &Lowering::bitwise_or) : bitwise_or();
}

// A `*`, `**` or `await`, and its operand.
NodeId Lowering::marked(Kind kind, Rule operand) {
  const NodeId node = leaf(kind);
  append(node, Role::kValue, (this->*operand)());
  return close(node);
}

NodeId Lowering::named_expression() {
  if (!at(TokenKind::kName) || kind_ahead(1) != TokenKind::kWalrus) {
    return expression();
  }
  const NodeId node = open(Kind::kNamedExpr);
  append(node, Role::kTarget, named(Kind::kName, Context::kStore));
  advance();
  append(node, Role::kValue, expression());
  return close(node);
}

NodeId Lowering::expression() {
  if (at(TokenKind::kLambda)) {
    return nested([this] { return lambda(); });
  }
  const std::uint32_t begin = here();
  const NodeId value = operation(Binding::kOr);
  if (!accept(TokenKind::kIf)) {
    return value;
  }
  const NodeId node = wrap(Kind::kIfExp, begin, Role::kValue, value);
  append(node, Role::kTest, operation(Binding::kOr));
  if (!accept(TokenKind::kElse)) {
    fail({begin, code_end_}, kMissingElse);
  }
  append(node, Role::kElse, nested([this] { return expression(); }));
  return close(node);
}

NodeId Lowering::lambda() {
  const NodeId node = leaf(Kind::kLambda);
  parameters(node, TokenKind::kColon);
  expect(TokenKind::kColon);
  append(node, Role::kValue, expression());
  return close(node);
}

NodeId Lowering::yield_expression() {
  const NodeId node = leaf(Kind::kYield);
  if (accept(TokenKind::kFrom)) {
    nodes_[node].kind = Kind::kYieldFrom;
    append(node, Role::kValue, expression());
  } else if (starts_expression(token().kind)) {
    append(node, Role::kValue, star_expressions());
  }
  return close(node);
}

Lowering::Infix Lowering::infix_of(TokenKind kind) {
  switch (kind) {
    case TokenKind::kOr:
      return {Binding::kOr, Op::kOr};
    case TokenKind::kAnd:
      return {Binding::kAnd, Op::kAnd};
    case TokenKind::kComparison:
    case TokenKind::kIn:
    case TokenKind::kIs:
      return {Binding::kComparison, Op::kNone};
    case TokenKind::kBar:
      return {Binding::kBitOr, Op::kBitOr};
    case TokenKind::kCaret:
      return {Binding::kBitXor, Op::kBitXor};
    case TokenKind::kAmpersand:
      return {Binding::kBitAnd, Op::kBitAnd};
    case TokenKind::kShiftLeft:
      return {Binding::kShift, Op::kShiftLeft};
    case TokenKind::kShiftRight:
      return {Binding::kShift, Op::kShiftRight};
    case TokenKind::kPlus:
      return {Binding::kSum, Op::kAdd};
    case TokenKind::kMinus:
      return {Binding::kSum, Op::kSubtract};
    case TokenKind::kStar:
      return {Binding::kProduct, Op::kMultiply};
    case TokenKind::kAt:
      return {Binding::kProduct, Op::kMatMultiply};
    case TokenKind::kSlash:
      return {Binding::kProduct, Op::kDivide};
    case TokenKind::kDoubleSlash:
      return {Binding::kProduct, Op::kFloorDivide};
    case TokenKind::kPercent:
      return {Binding::kProduct, Op::kModulo};
    case TokenKind::kDoubleStar:
      return {Binding::kPower, Op::kPower};
    default:
      return {};
  }
}

Lowering::Infix Lowering::next_infix() const {
  const bool is_not_in = at(TokenKind::kNot) && kind_ahead(1) == TokenKind::kIn;
  return infix_of(is_not_in ? TokenKind::kIn : token().kind);
}

// An operand, with every operator after it that binds at least as tightly as `loosest`.
NodeId Lowering::operation(Binding loosest) {
  const std::uint32_t begin = here();
  NodeId left = prefixed(loosest);
  for (Infix infix = next_infix(); infix.binding >= loosest; infix = next_infix()) {
    // `**` groups to the right, and takes a sign in its exponent.
    const Binding right = infix.binding == Binding::kPower
                              ? Binding::kUnary
                              : static_cast<Binding>(static_cast<int>(infix.binding) + 1);
    const bool chains = infix.binding <= Binding::kComparison;
    const Kind kind = !chains                 ? Kind::kBinOp
                      : infix.op == Op::kNone ? Kind::kCompare
                                              : Kind::kBoolOp;
    left = wrap(kind, begin, chains ? Role::kElement : Role::kLeft, left);
    nodes_[left].op = infix.op;
    do {
      const bool has_two_words =
          at(TokenKind::kNot) || (at(TokenKind::kIs) && kind_ahead(1) == TokenKind::kNot);
      advance();
      if (has_two_words) {
        advance();
      }
      append(left, chains ? Role::kElement : Role::kRight,
             nested([&] { return operation(right); }));
    } while (chains && next_infix().binding == infix.binding);
    close(left);
  }
  return left;
}

NodeId Lowering::prefixed(Binding loosest) {
  if (at(TokenKind::kAwait)) {
    return marked(Kind::kAwait, &Lowering::primary);
  }
  const Op op = at(TokenKind::kMinus)                             ? Op::kMinus
                : at(TokenKind::kPlus)                            ? Op::kPlus
                : at(TokenKind::kTilde)                           ? Op::kInvert
                : at(TokenKind::kNot) && loosest <= Binding::kNot ? Op::kNot
                                                                  : Op::kNone;
  if (op == Op::kNone) {
    return primary();
  }
  const NodeId node = leaf(Kind::kUnaryOp);
  nodes_[node].op = op;
  append(node, Role::kValue,
         nested([&] { return operation(op == Op::kNot ? Binding::kNot : Binding::kUnary); }));
  return close(node);
}

NodeId Lowering::primary() {
  // The skeleton omits `*`, so the next parse node would seem to start here.
  if (next_form() == Form::kUnknown || at(TokenKind::kStar)) {
    return atom();
  }
  const Shape shape = take_shape();
  const bool is_trailer =
      shape.form == Form::kAttribute || shape.form == Form::kCall || shape.form == Form::kSubscript;
  const NodeId node =
      is_trailer ? nested([&] { return trailer(shape.form); }) : bracketed(shape.form);
  leave(shape);
  return node;
}

NodeId Lowering::atom() {
  const auto number = [this](Kind kind) {
    const NodeId node = leaf(kind);
    nodes_[node].text = spelling(nodes_[node].span);
    return node;
  };
  switch (token().kind) {
    case TokenKind::kName:
      return named(Kind::kName);
    case TokenKind::kInteger:
      return number(Kind::kInteger);
    case TokenKind::kFloat:
      return number(Kind::kFloat);
    case TokenKind::kImaginary:
      return number(Kind::kImaginary);
    case TokenKind::kString:
    case TokenKind::kFormatStart:
      return strings();
    case TokenKind::kTrue:
      return leaf(Kind::kTrue);
    case TokenKind::kFalse:
      return leaf(Kind::kFalse);
    case TokenKind::kNone:
      return leaf(Kind::kNone);
    case TokenKind::kEllipsis:
      return leaf(Kind::kEllipsis);
    default:
      return unexpected();
  }
}

}  // namespace snipgate
