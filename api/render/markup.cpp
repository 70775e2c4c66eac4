#include "api/render/markup.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include "base/terminal.h"

namespace snipgate {
namespace {

// XML forbids two of the noncharacters and HTML all of them. The rest would be drawn as nothing, or
// as a plain space.
bool hides_in_markup(utf8proc_int32_t point) {
  const bool is_noncharacter = (point & 0xFFFE) == 0xFFFE || (point >= 0xFDD0 && point <= 0xFDEF);
  const utf8proc_property_t& kind = *utf8proc_get_property(point);
  return is_noncharacter || kind.ignorable != 0 ||
         (kind.category == UTF8PROC_CATEGORY_ZS && point != ' ');
}

std::string_view entity_of(std::string_view character) {
  return character == "&"    ? "&amp;"
         : character == "<"  ? "&lt;"
         : character == ">"  ? "&gt;"
         : character == "\"" ? "&quot;"
         : character == "'"  ? "&#39;"
                             : character;
}

struct MarkupStyle {
  bool keeps_layout = false;
  bool marks_escapes = false;
};

std::string as_markup(std::string_view text, MarkupStyle style) {
  std::string markup;
  for (Glyph& glyph : glyphs_of(text)) {
    utf8proc_int32_t point = 0;
    utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(glyph.text.data()),
                     std::ssize(glyph.text), &point);
    if (hides_in_markup(point)) {
      glyph.text = fmt::format("\\u{{{:04x}}}", point);
    }
    if (glyph.text.size() == 1 || !glyph.text.starts_with('\\')) {
      markup += entity_of(glyph.text);
    } else if (style.keeps_layout && (glyph.text == "\\n" || glyph.text == "\\t")) {
      markup += glyph.text == "\\n" ? '\n' : '\t';
    } else {
      markup += style.marks_escapes ? "<mark>" + glyph.text + "</mark>" : glyph.text;
    }
  }
  return markup;
}

}  // namespace

std::string markup_text(std::string_view text) { return as_markup(text, {}); }

std::string markup_lines(std::string_view text) { return as_markup(text, {.keeps_layout = true}); }

std::string markup_code(std::string_view line) { return as_markup(line, {.marks_escapes = true}); }

}  // namespace snipgate
