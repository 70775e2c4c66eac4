#include "executor/protocol/captured_text.h"

#include <re2/re2.h>
#include <utf8proc.h>

#include <algorithm>

namespace snipgate::executor {
namespace {

// Zero unless `rest` starts with an escape sequence. A string that never ends takes the rest.
std::size_t escape_length(std::string_view rest) {
  static const RE2 kEscape(
      R"(\x1b(?:\[[0-?]*[ -/]*[@-~]?|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?))",
      RE2::Latin1);
  re2::StringPiece input(rest.data(), rest.size());
  return rest.starts_with('\x1b') && RE2::Consume(&input, kEscape) ? rest.size() - input.size() : 0;
}

bool is_shown(utf8proc_int32_t code) {
  constexpr utf8proc_int32_t kNonJoiner = 0x200C;
  constexpr utf8proc_int32_t kJoiner = 0x200D;
  const utf8proc_category_t category = utf8proc_category(code);
  return code == '\n' || code == '\t' || code == kNonJoiner || code == kJoiner ||
         (category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_CF &&
          category != UTF8PROC_CATEGORY_ZL && category != UTF8PROC_CATEGORY_ZP);
}

}  // namespace

std::uint64_t most_text_bytes(std::uint64_t characters) {
  constexpr std::uint64_t kBytesACharacter = 8;
  constexpr std::uint64_t kSpare = 1024;
  return characters == 0 ? 0 : characters * kBytesACharacter + kSpare;
}

CapturedText clean_text(std::string_view bytes, std::uint64_t most_characters) {
  CapturedText clean;
  for (std::uint64_t characters = 0; !bytes.empty();) {
    if (const std::size_t escape = escape_length(bytes); escape > 0) {
      bytes.remove_prefix(escape);
      continue;
    }
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &code);
    const std::string_view character = size > 0 ? bytes.substr(0, size) : "\uFFFD";
    bytes.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
    // Alone, a carriage return would let a line overwrite itself.
    const bool breaks_line = size > 0 && code == '\r' && !bytes.starts_with('\n');
    if (size > 0 && !breaks_line && !is_shown(code)) {
      continue;
    }
    if (characters++ == most_characters) {
      clean.truncated = true;
      break;
    }
    clean.text += breaks_line ? "\n" : character;
  }
  return clean;
}

}  // namespace snipgate::executor
