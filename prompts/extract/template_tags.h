// Splits a template into text and tags: Jinja's, and the like tags of Liquid, Handlebars and Go.
#pragma once

#include <cstdint>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "prompts/extract/budget.h"
#include "prompts/extract/passages.h"

namespace snipgate::prompts {

enum class PieceKind : std::uint8_t {
  kText,
  kValue,    // an expression, or an included file
  kComment,  // which may be a mark
  kIf,
  kLoop,
  kElseIf,
  kElse,
  kEnd,
  kCapture,  // starts a macro, or the body of a `set`
  kEndCapture,
  kSilent,  // any other tag
};

struct TemplatePiece {
  PieceKind kind = PieceKind::kText;
  // Text is without the white space that the tags beside it remove.
  Range range;
  // Of a tag, without its delimiters.
  Range inside;
};

// Whether a text that is not declared a template has the statements of one.
bool has_template_tags(std::string_view text);

// Unless `is_declared`, a tag that is malformed, spans lines or may be Python is left as text. The
// offset of an error is in `text`.
tl::expected<std::vector<TemplatePiece>, ReadError> template_pieces(std::string_view text,
                                                                    bool is_declared,
                                                                    Budget& budget);

}  // namespace snipgate::prompts
