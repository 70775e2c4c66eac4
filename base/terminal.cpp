#include "base/terminal.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include "snipgate/printable.h"

namespace snipgate {
namespace {

Glyph escape(std::string text) {
  const std::size_t width = text.size();
  return {std::move(text), width};
}

Glyph glyph_of(utf8proc_int32_t point, std::string_view bytes) {
  switch (utf8proc_category(point)) {
    case UTF8PROC_CATEGORY_CC:
      return escape(point == '\n'   ? "\\n"
                    : point == '\t' ? "\\t"
                    : point == '\r' ? "\\r"
                                    : fmt::format("\\x{:02x}", point));
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
      return escape(fmt::format("\\u{{{:04x}}}", point));
    default:
      return {std::string(bytes), static_cast<std::size_t>(utf8proc_charwidth(point))};
  }
}

}  // namespace

std::vector<Glyph> glyphs_of(std::string_view text) {
  std::vector<Glyph> glyphs;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                         static_cast<utf8proc_ssize_t>(text.size()), &point);
    glyphs.push_back(length > 0
                         ? glyph_of(point, text.substr(0, length))
                         : escape(fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]))));
    text.remove_prefix(length > 0 ? length : 1);
  }
  return glyphs;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const Glyph& glyph : glyphs_of(text)) {
    shown += glyph.text;
  }
  return shown;
}

Glyph fitted(std::string_view text, std::size_t width) {
  // Marks without width can pile up without end.
  constexpr std::size_t kBytesPerColumn = 8;
  const std::string_view head = text.substr(0, width * kBytesPerColumn);
  Glyph whole;
  Glyph cut;
  for (const Glyph& glyph : glyphs_of(head)) {
    whole = {whole.text + glyph.text, whole.width + glyph.width};
    if (whole.width < width) {
      cut = whole;
    }
  }
  return whole.width <= width && head.size() == text.size() ? whole
                                                            : Glyph{cut.text + "…", cut.width + 1};
}

std::string Painter::operator()(std::string_view ink, std::string_view text) const {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", ink, text) : std::string(text);
}

}  // namespace snipgate
