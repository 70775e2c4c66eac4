// Builds our tree from tree-sitter's shapes and the lexer's tokens. The shapes choose each
// statement, bracket and trailer and fix its extent; the tokens give every name and value, and each
// is used once, in order. Operators are grouped here, by Python's precedence.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "analyzer/source/escapes.h"
#include "analyzer/source/span_finding.h"
#include "analyzer/source/token.h"
#include "analyzer/syntax/shapes.h"
#include "analyzer/syntax/skeleton.h"
#include "analyzer/syntax/tree_builder.h"

namespace snipgate {

// The first finding is kept and moves the cursor to the last token, where every loop ends.
// Functions still return a node then, so that their callers need no checks; that tree is thrown
// away.
class Lowering {
 public:
  // `tokens` ends with a kEnd.
  Lowering(std::string_view text, const std::vector<Token>& tokens, const Skeleton& skeleton,
           const std::vector<Shape>& shapes, int python);

  tl::expected<Tree, SpanFinding> run() &&;

 private:
  using Rule = NodeId (Lowering::*)();

  // From the loosest to the tightest.
  enum class Binding : std::uint8_t {
    kNone,
    kOr,
    kAnd,
    kNot,
    kComparison,
    kBitOr,
    kBitXor,
    kBitAnd,
    kShift,
    kSum,
    kProduct,
    kUnary,
    kPower,
  };

  struct Infix {
    Binding binding = Binding::kNone;
    Op op = Op::kNone;
  };

  // Literal text that waits to become a kString.
  struct PendingText {
    StringValue value;
    Span span;
  };

  // lowering.cpp: the two cursors, findings and nodes.
  const Token& token() const { return tokens_[at_]; }
  TokenKind kind_ahead(std::size_t count) const;
  bool at(TokenKind kind) const { return token().kind == kind; }
  std::uint32_t here() const { return token().span.begin; }
  std::string_view spelling(Span span) const {
    return text_.substr(span.begin, span.end - span.begin);
  }
  void advance();
  bool accept(TokenKind kind);
  void expect(TokenKind kind);
  Form next_form() const;
  Shape take_shape();
  void leave(const Shape& shape);
  void fail(SpanFinding finding);
  void fail(Span span, const Wording& wording);
  void fail_too_deep(Span span);
  NodeId unexpected();
  void require(Span span, const Feature& feature);
  NodeId open(Kind kind) { return open(kind, here()); }
  NodeId open(Kind kind, std::uint32_t begin) { return nodes_.add(kind, {begin, begin}); }
  NodeId close(NodeId node);
  void append(NodeId parent, Role role, NodeId child);
  NodeId wrap(Kind kind, std::uint32_t begin, Role role, NodeId child);
  NodeId leaf(Kind kind);
  std::string_view take_name();
  void name(NodeId node);
  NodeId named(Kind kind, Context context = Context::kLoad);
  NodeId as_target(NodeId node, Context context = Context::kStore);
  // Lowers a part that nests without brackets, whose depth the lexer has therefore not bounded.
  template <typename Lower>
  NodeId nested(Lower lower) {
    if (++depth_ > kMaxTreeDepth) {
      fail_too_deep(token().span);
    }
    const NodeId node = finding_ ? unexpected() : lower();
    --depth_;
    return node;
  }

  // lower_simple.cpp
  void simple_statements(NodeId parent, Role role);
  NodeId simple_statement(Form form);
  NodeId expression_statement();
  NodeId annotated_assignment(std::uint32_t begin, NodeId target);
  NodeId assigned_value();
  NodeId open_import(Kind kind, TokenKind keyword);
  NodeId import_statement();
  NodeId import_from();
  NodeId import_alias(bool dotted);
  void dotted_name(NodeId node, std::string spelled, std::uint32_t begin);
  NodeId declaration(Kind kind);
  NodeId type_alias();

  // lower_compound.cpp
  void statement(NodeId parent, Role role);
  NodeId compound_statement(Form form);
  void block(NodeId parent, Role role);
  void optional_block(NodeId parent, TokenKind keyword, Role role);
  NodeId open_maybe_async(Kind kind, TokenKind keyword);
  NodeId if_statement();
  NodeId for_statement();
  NodeId try_statement();
  NodeId except_handler(NodeId statement, bool is_first);
  NodeId with_statement();
  NodeId definition(Form form, const std::vector<NodeId>& decorators);
  NodeId decorated();

  // lower_parameters.cpp
  void parameters(NodeId owner, TokenKind closer);
  NodeId parameter(ParameterKind kind, bool annotated);
  void type_parameters(NodeId owner);

  // lower_expressions.cpp
  NodeId tuple_of(Rule element);
  NodeId rest_of_tuple(std::uint32_t begin, NodeId first, Rule element);
  NodeId star_expressions() { return tuple_of(&Lowering::star_expression); }
  NodeId star_expression();
  NodeId star_named_expression();
  NodeId star_target();
  NodeId marked(Kind kind, Rule operand);
  NodeId bitwise_or() { return operation(Binding::kBitOr); }
  NodeId named_expression();
  NodeId expression();
  NodeId lambda();
  NodeId yield_expression();
  static Infix infix_of(TokenKind kind);
  Infix next_infix() const;
  NodeId operation(Binding loosest);
  NodeId prefixed(Binding loosest);
  NodeId primary();
  NodeId atom();

  // lower_brackets.cpp
  NodeId trailer(Form form);
  NodeId bracketed(Form form);
  NodeId parenthesised();
  NodeId display(Kind kind, Rule element, TokenKind closer);
  NodeId comprehension(Kind kind, Rule element, TokenKind closer);
  NodeId generator_element();
  NodeId dict_comprehension_entry();
  NodeId dict_entry();
  void arguments(NodeId owner);
  NodeId argument();
  NodeId subscript_index();
  NodeId slice();

  // lower_strings.cpp
  NodeId strings();
  Quoting quoting() const;
  void take_text(Span body, const Quoting& quoting, PendingText& pending);
  void flush_text(NodeId parent, PendingText& pending);
  void format_parts(NodeId parent, const Quoting& quoting, PendingText& pending);
  void field(NodeId parent, const Quoting& quoting, PendingText& pending);
  NodeId field_value();

  // lower_patterns.cpp
  NodeId match_statement();
  NodeId match_case();
  NodeId open_sequence_pattern(std::uint32_t begin, NodeId first);
  void sequence_elements(NodeId sequence);
  NodeId maybe_star_pattern();
  NodeId pattern();
  NodeId closed_pattern();
  NodeId bracketed_pattern(Form form);
  NodeId mapping_pattern();
  NodeId class_pattern();
  NodeId pattern_value();
  bool at_sign() const { return at(TokenKind::kMinus) || at(TokenKind::kPlus); }
  NodeId pattern_number();
  NodeId capture();
  bool at_wildcard() const;

  TreeBuilder nodes_;
  // The tree's own copy, so that nodes can point into it.
  std::string_view text_;
  const std::vector<Token>& tokens_;
  const Skeleton& skeleton_;
  const std::vector<Shape>& shapes_;
  int python_;
  std::uint32_t at_ = 0;
  std::size_t shape_ = 0;
  // The end of the last token that was code.
  std::uint32_t code_end_ = 0;
  std::size_t depth_ = 0;
  std::optional<SpanFinding> finding_;
};

}  // namespace snipgate
