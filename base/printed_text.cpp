#include "base/printed_text.h"

#include <re2/re2.h>
#include <utf8proc.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace snipgate {
namespace {

// Zero unless `rest` starts with an escape sequence. A string that never ends takes its line.
std::size_t escape_length(std::string_view rest) {
  static const RE2 kEscape(
      R"(\x1b(?:\[[0-?]*[ -/]*[@-~]?|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~]?))",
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

constexpr std::string_view kGapLine = "[... left out ...]\n";

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

// How many bytes the first `characters` take.
std::size_t bytes_of(std::string_view text, std::uint64_t characters) {
  std::size_t at = 0;
  while (at < text.size() && (!starts_character(text[at]) || characters-- > 0)) {
    ++at;
  }
  return at;
}

// The start of `start` and the end of `end`. A cut within a line leaves the mark on that line, so
// that half of a number is not taken for a whole one.
std::string around_gap(std::string_view start, std::string_view end, std::uint64_t most) {
  if (most < 2 * kGapLine.size()) {
    return std::string(start.substr(0, bytes_of(start, most)));
  }
  const std::uint64_t each = (most - kGapLine.size()) / 2;
  start = start.substr(0, bytes_of(start, each));
  end.remove_prefix(bytes_of(end, characters_in(end) - std::min(characters_in(end), each)));
  if (const std::size_t line = start.rfind('\n') + 1; line > start.size() / 2) {
    start = start.substr(0, line);
  }
  const std::size_t line_end = end.find('\n');
  const bool at_line = line_end < end.size() / 2;
  return std::string(start)
      .append(kGapLine.substr(0, kGapLine.size() - (at_line ? 0 : 1)))
      .append(end.substr(at_line ? line_end + 1 : 0));
}

}  // namespace

std::uint64_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

std::uint64_t most_text_bytes(std::uint64_t characters) {
  constexpr std::uint64_t kBytesACharacter = 8;
  constexpr std::uint64_t kSpare = 1024;
  return characters == 0 ? 0 : characters * kBytesACharacter + kSpare;
}

PrintedText clean_text(std::string_view bytes, std::uint64_t most_characters) {
  PrintedText clean;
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

PrintedText both_ends(std::string_view text, std::uint64_t most_characters) {
  return characters_in(text) <= most_characters
             ? PrintedText{std::string(text)}
             : PrintedText{around_gap(text, text, most_characters), true};
}

void TextCapture::append(std::string_view bytes) {
  const auto most = static_cast<std::size_t>(most_text_bytes(most_characters_));
  const std::string_view first = bytes.substr(0, most - start_.size());
  start_ += first;
  end_ += bytes.substr(first.size());
  if (end_.size() > 2 * most) {
    end_.erase(0, end_.size() - most);
    has_gap_ = true;
  }
}

PrintedText TextCapture::text() const {
  const auto cleaned = [](const std::string& bytes) {
    return clean_text(bytes, bytes.size()).text;
  };
  if (most_characters_ == 0) {
    return {};
  }
  return has_gap_ ? PrintedText{around_gap(cleaned(start_), cleaned(end_), most_characters_), true}
                  : both_ends(cleaned(start_ + end_), most_characters_);
}

std::string TextStream::next(std::string_view bytes) {
  if (ended_) {
    return "";
  }
  std::string whole = std::exchange(held_, {}).append(bytes);
  for (std::size_t back = 1; back <= std::min<std::size_t>(whole.size(), 3); ++back) {
    const auto byte = static_cast<unsigned char>(whole[whole.size() - back]);
    if (starts_character(static_cast<char>(byte))) {
      if (static_cast<std::size_t>(std::countl_one(byte)) > back) {
        held_ = whole.substr(whole.size() - back);
        whole.resize(whole.size() - back);
      }
      break;
    }
  }
  const PrintedText clean = clean_text(whole, room_);
  room_ -= characters_in(clean.text);
  ended_ = clean.truncated;
  return ended_ ? clean.text + std::string(kGapLine) : clean.text;
}

}  // namespace snipgate
