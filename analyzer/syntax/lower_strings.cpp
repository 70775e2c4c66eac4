// Runs of adjacent string literals.
#include <utility>

#include "analyzer/syntax/lowering.h"

namespace snipgate {
namespace {

Span body_of(Span literal, const Quoting& quoting) {
  const auto quote = static_cast<std::uint32_t>(quoting.quote.size());
  return {literal.begin + quoting.prefix_length + quote, literal.end - quote};
}

}  // namespace

NodeId Lowering::strings() {
  const Quoting first = quoting();
  const NodeId node = open(first.bytes ? Kind::kBytes : Kind::kString);
  // Most literals are their own value, and need no copy.
  if (at(TokenKind::kString) && !first.bytes && !starts_string(kind_ahead(1))) {
    const std::string_view body = spelling(body_of(token().span, first));
    if (first.raw || body.find('\\') == std::string_view::npos) {
      nodes_[node].text = body;
      advance();
      return close(node);
    }
  }
  PendingText pending;
  while (starts_string(token().kind)) {
    const Quoting next = quoting();
    if (next.bytes != first.bytes || next.is_template != first.is_template) {
      fail(token().span, {"Bytes and t-strings cannot be joined with other kinds of string.",
                          "Give the adjacent literals the same prefix, or put a comma between."});
    } else if (accept(TokenKind::kFormatStart)) {
      nodes_[node].kind = next.is_template ? Kind::kTemplateStr : Kind::kJoinedStr;
      format_parts(node, next, pending);
      expect(TokenKind::kFormatEnd);
    } else {
      take_text(body_of(token().span, next), next, pending);
    }
  }
  if (nodes_[node].kind == Kind::kString || nodes_[node].kind == Kind::kBytes) {
    nodes_[node].inexact = pending.value.inexact;
    nodes_[node].text = nodes_.keep(std::move(pending.value.text));
  } else {
    flush_text(node, pending);
  }
  return close(node);
}

Quoting Lowering::quoting() const {
  return read_quoting(spelling(token().span)).value_or(Quoting{});
}

void Lowering::take_text(Span body, const Quoting& quoting, PendingText& pending) {
  const Span span = token().span;
  pending.span = {pending.value.text.empty() ? span.begin : pending.span.begin, span.end};
  if (const auto wrong = append_unescaped(spelling(body), quoting, pending.value)) {
    fail(span, *wrong);
  }
  advance();
}

void Lowering::flush_text(NodeId parent, PendingText& pending) {
  if (!pending.value.text.empty()) {
    const NodeId node = nodes_.add(Kind::kString, pending.span);
    nodes_[node].inexact = pending.value.inexact;
    nodes_[node].text = nodes_.keep(std::move(pending.value.text));
    append(parent, Role::kElement, node);
  }
  pending = {};
}

void Lowering::format_parts(NodeId parent, const Quoting& quoting, PendingText& pending) {
  while (at(TokenKind::kFormatText) || at(TokenKind::kFieldStart)) {
    if (at(TokenKind::kFormatText)) {
      take_text(token().span, quoting, pending);
    } else {
      field(parent, quoting, pending);
    }
  }
}

void Lowering::field(NodeId parent, const Quoting& quoting, PendingText& pending) {
  const std::uint32_t begin = here();
  const NodeId node = open(Kind::kFormattedValue);
  append(node, Role::kValue, field_value());
  const bool echoes = at(TokenKind::kFieldEcho);
  if (echoes) {
    const Span span{begin + 1, token().span.end};
    const std::string_view written = spelling(span);
    pending.span = {pending.value.text.empty() ? span.begin : pending.span.begin, span.end};
    pending.value.text += written;
    // CPython's releases differ on how they echo comments and escapes.
    pending.value.inexact |= written.find_first_of("#\\") != std::string_view::npos;
    advance();
  }
  flush_text(parent, pending);
  if (at(TokenKind::kFieldConversion)) {
    nodes_[node].text = spelling(token().span);
    advance();
  } else if (echoes && !at(TokenKind::kFieldSpec)) {
    nodes_[node].text = "r";
  }
  if (at(TokenKind::kFieldSpec)) {
    const NodeId spec = leaf(Kind::kJoinedStr);
    format_parts(spec, quoting, pending);
    flush_text(spec, pending);
    append(node, Role::kSpec, close(spec));
  }
  expect(TokenKind::kFieldEnd);
  append(parent, Role::kElement, close(node));
}

// In the skeleton, a field's expression stands in round brackets.
NodeId Lowering::field_value() {
  const Shape shape = take_shape();
  NodeId value = kNoNode;
  // Before PEP 701, CPython put it in round brackets too, which made a bare generator legal.
  if (shape.form == Form::kGenerator && python_ < 12) {
    value = comprehension(Kind::kGeneratorExp, &Lowering::expression, TokenKind::kFieldBreak);
  } else {
    advance();
    value = assigned_value();
    expect(TokenKind::kFieldBreak);
  }
  leave(shape);
  return value;
}

}  // namespace snipgate
