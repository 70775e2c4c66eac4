#include "analyzer/source/escapes.h"

#include <unictype.h>
#include <uniname.h>

#include <algorithm>
#include <charconv>
#include <cstddef>

#include "analyzer/source/encoding.h"
#include "analyzer/source/identifier.h"

namespace snipgate {
namespace {

constexpr char32_t kReplacementCharacter = 0xFFFD;
constexpr std::string_view kDoubleTheBackslash =
    "For a literal backslash, write `\\\\` or use a raw string.";

void append_character(char32_t c, const Quoting& quoting, StringValue& value) {
  if (quoting.bytes) {
    value.text.push_back(static_cast<char>(c));
  } else if (c >= 0xD800 && c <= 0xDFFF) {
    value.inexact = true;
    append_utf8(value.text, kReplacementCharacter);
  } else {
    append_utf8(value.text, c);
  }
}

// Takes up to `most` digits off the front of `text`, and gives their number.
std::size_t take_digits(std::string_view& text, std::size_t most, int base, std::uint32_t& number) {
  const char* end = text.data() + std::min(most, text.size());
  const std::size_t count = std::from_chars(text.data(), end, number, base).ptr - text.data();
  text.remove_prefix(count);
  return count;
}

// `text` starts after `\N`, and loses the name in braces.
bool take_named_character(std::string_view& text, StringValue& value) {
  const std::size_t close = text.find('}');
  if (!text.starts_with('{') || close == std::string_view::npos) {
    return false;
  }
  const std::string name(text.substr(1, close - 1));
  text.remove_prefix(close + 1);
  std::uint32_t character = unicode_name_character(name.c_str());
  // The library leaves out these names, which only spell a number.
  constexpr std::string_view kIdeograph = "CJK UNIFIED IDEOGRAPH-";
  if (name.starts_with(kIdeograph)) {
    std::string_view digits = std::string_view(name).substr(kIdeograph.size());
    if (take_digits(digits, 5, 16, character) < 4 || !digits.empty() ||
        !uc_is_property_unified_ideograph(character)) {
      return false;
    }
  }
  if (character != UNINAME_INVALID) {
    append_utf8(value.text, character);
  }
  return character != UNINAME_INVALID;
}

// `rest` starts after a backslash, and loses the escape.
std::optional<Wording> take_escape(std::string_view& rest, const Quoting& quoting,
                                   StringValue& value) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  const char letter = rest.empty() ? '\0' : rest.front();
  std::uint32_t number = 0;
  if (const std::size_t simple = kLetters.find(letter); simple != std::string_view::npos) {
    rest.remove_prefix(1);
    value.text.push_back(kMeanings[simple]);
  } else if (letter == '\n') {
    rest.remove_prefix(1);
  } else if (take_digits(rest, 3, 8, number) != 0) {
    append_character(number, quoting, value);
  } else if (letter == 'x' || (!quoting.bytes && (letter == 'u' || letter == 'U'))) {
    rest.remove_prefix(1);
    const std::size_t width = letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
    if (take_digits(rest, width, 16, number) != width || number > 0x10FFFF) {
      return Wording{R"(A `\x`, `\u` or `\U` escape in this string is not a valid character code.)",
                     kDoubleTheBackslash};
    }
    append_character(number, quoting, value);
  } else if (letter == 'N' && !quoting.bytes) {
    rest.remove_prefix(1);
    if (!take_named_character(rest, value)) {
      return Wording{"A `\\N` escape in this string has no known character name in braces.",
                     kDoubleTheBackslash};
    }
  } else {
    value.text.push_back('\\');
  }
  return std::nullopt;
}

}  // namespace

std::optional<Quoting> read_quoting(std::string_view text) {
  const std::size_t length = text.substr(0, 3).find_first_of("'\"");
  if (length == std::string_view::npos) {
    return std::nullopt;
  }
  Quoting quoting;
  quoting.prefix_length = static_cast<std::uint32_t>(length);
  for (const char written : text.substr(0, length)) {
    const char letter = to_ascii_lower(written);
    const bool has_type = quoting.bytes || quoting.formatted;
    if (letter == 'r' && !quoting.raw) {
      quoting.raw = true;
    } else if (letter == 'b' && !has_type) {
      quoting.bytes = true;
    } else if ((letter == 'f' || letter == 't') && !has_type) {
      quoting.formatted = true;
      quoting.is_template = letter == 't';
    } else if (letter != 'u' || length != 1) {
      return std::nullopt;
    }
  }
  text.remove_prefix(length);
  quoting.quote = text.substr(0, text.starts_with(R"(""")") || text.starts_with("'''") ? 3 : 1);
  return quoting;
}

std::optional<Wording> append_unescaped(std::string_view body, const Quoting& quoting,
                                        StringValue& value) {
  if (quoting.bytes && !std::ranges::all_of(body, is_ascii)) {
    return Wording{"A bytes literal can hold only ASCII characters.",
                   "Use `\\x` escapes, or call `.encode()` on a text string."};
  }
  while (!quoting.raw) {
    const std::size_t backslash = body.find('\\');
    if (backslash == std::string_view::npos) {
      break;
    }
    value.text.append(body.substr(0, backslash));
    body.remove_prefix(backslash + 1);
    if (const std::optional<Wording> wrong = take_escape(body, quoting, value)) {
      return wrong;
    }
  }
  value.text.append(body);
  return std::nullopt;
}

}  // namespace snipgate
