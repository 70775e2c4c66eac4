#include "prompts/extract/template.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "prompts/extract/placeholders.h"
#include "prompts/extract/string_literal.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {
namespace {

constexpr std::size_t kDeepestChoice = 100;

bool ends_a_branch(PieceKind kind) {
  return kind == PieceKind::kElseIf || kind == PieceKind::kElse || kind == PieceKind::kEnd;
}

// The body of an expression that is one quoted string, such as `{{ "{%" }}`.
std::optional<Range> sole_string(std::string_view text, const TemplatePiece& piece) {
  const char first = text[piece.inside.begin];
  if (piece.kind != PieceKind::kValue || (first != '"' && first != '\'')) {
    return std::nullopt;
  }
  const std::optional<QuotedString> string = quoted_at(text, piece.inside.begin, true);
  return string && string->end == piece.inside.end ? std::optional(string->body) : std::nullopt;
}

}  // namespace

tl::expected<Template, ReadError> Template::read(const TracedText& source, bool is_declared,
                                                 Budget& budget) {
  Template result(source);
  auto pieces = template_pieces(source.text(), is_declared, budget);
  std::optional<ReadError> error;
  if (pieces) {
    result.pieces_ = *std::move(pieces);
    std::size_t at = 0;
    error = result.read_branch(result.root_, at, 0);
    if (!error && at < result.pieces_.size()) {
      error = {result.pieces_[at].range.begin, "no `if` or `for` is open at this template tag"};
    }
  } else {
    error = pieces.error();
  }
  if (error) {
    return tl::unexpected(ReadError{source.origin({error->offset, 0}).begin, error->message});
  }
  return result;
}

std::optional<ReadError> Template::read_branch(Branch& branch, std::size_t& at, std::size_t depth) {
  while (at < pieces_.size() && !ends_a_branch(pieces_[at].kind)) {
    Part& part = branch.parts.emplace_back(Part{pieces_[at++]});
    if (part.piece.kind == PieceKind::kIf || part.piece.kind == PieceKind::kLoop) {
      if (std::optional<ReadError> error = read_choice(part, at, depth + 1)) {
        return error;
      }
    }
    std::size_t variants = 0;
    for (const Branch& inner : part.branches) {
      variants += inner.variants;
    }
    branch.variants = std::max(branch.variants, variants);
  }
  return std::nullopt;
}

std::optional<ReadError> Template::read_choice(Part& choice, std::size_t& at, std::size_t depth) {
  if (depth > kDeepestChoice) {
    return ReadError{choice.piece.range.begin, "template tags are nested more than 100 deep"};
  }
  for (PieceKind end = PieceKind::kIf; end != PieceKind::kEnd; end = pieces_[at++].kind) {
    choice.has_else = choice.has_else || end == PieceKind::kElse;
    if (std::optional<ReadError> error = read_branch(choice.branches.emplace_back(), at, depth)) {
      return error;
    }
    if (at == pieces_.size()) {
      return ReadError{choice.piece.range.begin, "this `if` or `for` is never ended"};
    }
  }
  has_optional_ = has_optional_ || (choice.piece.kind == PieceKind::kIf && !choice.has_else);
  // So that `if x` and `if not x` agree in each rendering.
  if (choice.has_else && part_of(source_->text(), choice.piece.inside).starts_with("if not ")) {
    std::ranges::reverse(choice.branches);
  }
  return std::nullopt;
}

Rendering Template::render(std::size_t number) const {
  Rendering rendering{.is_speculative = number == root_.variants};
  render(root_, rendering.is_speculative ? 0 : number, rendering);
  return rendering;
}

void Template::render(const Branch& branch, std::size_t variant, Rendering& rendering) const {
  std::optional<std::size_t> capture;
  for (const Part& part : branch.parts) {
    const PieceKind kind = part.piece.kind;
    const std::size_t size = rendering.text.text().size();
    if (kind == PieceKind::kCapture) {
      capture = size;
    } else if (kind == PieceKind::kEndCapture && capture) {
      rendering.captured.push_back(cut(rendering.text, {*capture, size}));
      capture.reset();
    } else if (part.branches.empty()) {
      render_piece(part.piece, rendering.text);
    } else if (!rendering.is_speculative || kind == PieceKind::kLoop || part.has_else) {
      std::size_t left = variant;
      auto taken = part.branches.begin();
      for (; taken + 1 != part.branches.end() && left >= taken->variants; ++taken) {
        left -= taken->variants;
      }
      render(*taken, left, rendering);
    }
  }
}

void Template::render_piece(const TemplatePiece& piece, TracedText& text) const {
  const std::string_view inside = part_of(source_->text(), piece.inside);
  if (piece.kind == PieceKind::kText) {
    text.append(*source_, piece.range);
  } else if (const std::optional<Range> string = sole_string(source_->text(), piece)) {
    append_decoded(text, *source_, *string);
  } else if (piece.kind == PieceKind::kValue) {
    append_placeholder(text, inside, source_->origin(piece.range));
  } else if (piece.kind == PieceKind::kComment && inside.starts_with("snipgate:")) {
    text.append_instead("<!-- " + std::string(inside) + " -->", source_->origin(piece.range));
  }
}

std::vector<TracedText> Template::strings(Budget& budget) const {
  std::vector<TracedText> strings;
  for (const TemplatePiece& piece : pieces_) {
    const std::string_view text = part_of(source_->text(), {0, piece.inside.end});
    if ((piece.kind != PieceKind::kValue && piece.kind != PieceKind::kSilent &&
         piece.kind != PieceKind::kLoop && piece.kind != PieceKind::kCapture) ||
        sole_string(source_->text(), piece)) {
      continue;
    }
    for (std::size_t at = piece.inside.begin;
         (at = text.find_first_of("\"'", at)) != std::string_view::npos;) {
      const std::optional<QuotedString> string = quoted_at(text, at, true);
      if (!string || !budget.spend(Budget::kLook + (string->end - at) / 4)) {
        break;
      }
      strings.push_back(decoded(*source_, string->body));
      at = string->end;
    }
  }
  return strings;
}

TracedText as_data(const TracedText& rendered) {
  static const RE2 kStop(R"(["']|#|\w*PLACEHOLDER_\w+|,\s*[\]}])", RE2::Latin1);
  const std::string_view text = rendered.text();
  TracedText data;
  std::size_t copied = 0;
  std::size_t at = 0;
  while (const std::optional<Range> stop = next_match(text, kStop, at)) {
    const char first = text[stop->begin];
    at = stop->end;
    if (first == '"' || first == '\'' || first == '#') {
      const auto string = first == '#' ? std::nullopt : quoted_at(text, stop->begin);
      at = string ? string->end : line_from(text, at).end;
      continue;
    }
    data.append(rendered, {copied, stop->begin});
    copied = first == ',' ? stop->begin + 1 : stop->end;
    if (first != ',') {
      data.append_instead("\"" + std::string(part_of(text, *stop)) + "\"", rendered.origin(*stop));
    }
  }
  data.append(rendered, {copied, text.size()});
  return data;
}

}  // namespace snipgate::prompts
