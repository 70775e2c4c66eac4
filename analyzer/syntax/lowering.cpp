#include "analyzer/syntax/lowering.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analyzer/source/encoding.h"
#include "analyzer/source/identifier.h"
#include "analyzer/syntax/diagnosis.h"

namespace snipgate {

Lowering::Lowering(std::string_view text, const std::vector<Token>& tokens,
                   const Skeleton& skeleton, const std::vector<Shape>& shapes, int python)
    : nodes_(tokens.size()),
      text_(nodes_.keep(std::string(text))),
      tokens_(tokens),
      skeleton_(skeleton),
      shapes_(shapes),
      python_(python) {}

tl::expected<Tree, SpanFinding> Lowering::run() && {
  const NodeId module = nodes_.add(Kind::kModule, {0, static_cast<std::uint32_t>(text_.size())});
  while (!at(TokenKind::kEnd)) {
    statement(module, Role::kBody);
  }
  if (shape_ != shapes_.size()) {
    unexpected();
  }
  if (finding_) {
    return tl::unexpected(std::move(*finding_));
  }
  return std::move(nodes_).finish(module);
}

TokenKind Lowering::kind_ahead(std::size_t count) const {
  return tokens_[std::min(at_ + count, tokens_.size() - 1)].kind;
}

void Lowering::advance() {
  if (at(TokenKind::kEnd)) {
    return;
  }
  if (!at(TokenKind::kNewline) && !at(TokenKind::kIndent) && !at(TokenKind::kDedent)) {
    code_end_ = token().span.end;
  }
  ++at_;
}

bool Lowering::accept(TokenKind kind) {
  if (!at(kind)) {
    return false;
  }
  advance();
  return true;
}

void Lowering::expect(TokenKind kind) {
  if (!accept(kind)) {
    unexpected();
  }
}

// The form of the outermost shape that starts at the cursor and is not taken yet.
Form Lowering::next_form() const {
  const bool starts_here =
      !finding_ && shape_ < shapes_.size() && shapes_[shape_].begin == skeleton_.pieces_before[at_];
  return starts_here ? shapes_[shape_].form : Form::kUnknown;
}

Shape Lowering::take_shape() {
  if (next_form() == Form::kUnknown) {
    unexpected();
    return {};
  }
  return shapes_[shape_++];
}

// The tokens used since `shape` was taken must be exactly its leaves.
void Lowering::leave(const Shape& shape) {
  if (!finding_ && shape.end != skeleton_.pieces_before[at_]) {
    unexpected();
  }
}

void Lowering::fail(SpanFinding finding) {
  if (!finding_) {
    finding_ = std::move(finding);
    at_ = static_cast<std::uint32_t>(tokens_.size() - 1);
  }
}

void Lowering::fail(Span span, const Wording& wording) { fail(make_finding(span, wording)); }

void Lowering::fail_too_deep(Span span) {
  fail({rule_id::kNesting, span,
        fmt::format("This code is chained or nested more than {} deep.", kMaxTreeDepth),
        "Split it into several statements, or use a loop or a dict."});
}

NodeId Lowering::unexpected() {
  if (!finding_) {
    fail(diagnose(text_, tokens_, at_));
  }
  return open(Kind::kNone);
}

void Lowering::require(Span span, const Feature& feature) {
  if (python_ < feature.since) {
    fail(newer_syntax(span, feature, python_));
  }
}

NodeId Lowering::close(NodeId node) {
  nodes_[node].span.end = code_end_;
  return node;
}

void Lowering::append(NodeId parent, Role role, NodeId child) {
  if (nodes_.height(child) >= kMaxTreeDepth) {
    fail_too_deep(nodes_[child].span);
  } else {
    nodes_.append(parent, role, child);
  }
}

// An open node whose first child has been lowered already.
NodeId Lowering::wrap(Kind kind, std::uint32_t begin, Role role, NodeId child) {
  const NodeId node = open(kind, begin);
  append(node, role, child);
  return node;
}

NodeId Lowering::leaf(Kind kind) {
  const NodeId node = open(kind);
  advance();
  return close(node);
}

std::string_view Lowering::take_name() {
  const Span span = token().span;
  const std::string_view written = spelling(span);
  expect(TokenKind::kName);
  if (std::ranges::all_of(written, is_ascii)) {
    return written;
  }
  const std::string_view normal = nodes_.keep(normalise_identifier(written));
  if (python_ >= 14 && (normal == "True" || normal == "False" || normal == "None")) {
    fail(span,
         {"This name is a look-alike of `True`, `False` or `None`.", "Write it in ASCII letters."});
  }
  return normal;
}

void Lowering::name(NodeId node) {
  nodes_[node].name_span = token().span;
  const std::string_view text = take_name();
  nodes_[node].text = text;
}

NodeId Lowering::named(Kind kind, Context context) {
  const NodeId node = open(kind);
  nodes_[node].context = context;
  name(node);
  return close(node);
}

NodeId Lowering::as_target(NodeId node, Context context) {
  const Kind kind = nodes_[node].kind;
  nodes_[node].context = context;
  if (kind == Kind::kTuple || kind == Kind::kList ||
      (kind == Kind::kStarred && context == Context::kStore)) {
    for (const NodeId element : nodes_.tree().children(node)) {
      as_target(element, context);
    }
  } else if (kind != Kind::kName && kind != Kind::kAttribute && kind != Kind::kSubscript) {
    fail(nodes_[node].span, kBadTarget);
  }
  return node;
}

}  // namespace snipgate
