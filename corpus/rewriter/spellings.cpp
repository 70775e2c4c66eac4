#include "corpus/rewriter/spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "analyzer/source/encoding.h"
#include "analyzer/source/identifier.h"
#include "corpus/rewriter/placeholder_numbers.h"
#include "corpus/rewriter/rng.h"

namespace snipgate::corpus::rewriter {
namespace {

constexpr char32_t kFullWidthA = 0xFF21;
constexpr char32_t kBoldA = 0x1D400;
constexpr char32_t kMonospaceA = 0x1D670;

// The pieces that a value may be cut into: characters, and the numbers of placeholders.
std::vector<std::string_view> pieces_of(std::string_view value) {
  std::vector<std::string_view> pieces;
  while (!value.empty()) {
    std::size_t length = std::max<std::size_t>(1, placeholder_number_length(value));
    while (length < value.size() && is_continuation_byte(value[length])) {
      ++length;
    }
    pieces.push_back(value.substr(0, length));
    value.remove_prefix(length);
  }
  return pieces;
}

std::string inside_quotes(std::string_view value) {
  const std::string literal = string_literal(value);
  return literal.substr(1, literal.size() - 2);
}

std::string escape_of(std::string_view slot, char c) {
  if (slot == "hex") {
    return fmt::format("\\x{:02x}", static_cast<int>(c));
  }
  if (slot == "octal") {
    return fmt::format("\\{:03o}", static_cast<int>(c));
  }
  if (c >= 'a' && c <= 'z') {
    return fmt::format("\\N{{LATIN SMALL LETTER {}}}", static_cast<char>(c - 'a' + 'A'));
  }
  return c == '_' ? "\\N{LOW LINE}" : fmt::format("\\u{:04x}", static_cast<int>(c));
}

bool is_bare(std::string_view value) {
  return std::ranges::all_of(value, [](char c) {
    return c >= ' ' && c <= '~' && std::string_view("\"'\\{}#$").find(c) == std::string_view::npos;
  });
}

// `capital_a` starts an alphabet whose small letters come `gap` code points after their capitals.
std::string letter_in(char c, char32_t capital_a, char32_t gap) {
  if (!is_ascii_letter(c)) {
    return {c};
  }
  std::string letter;
  append_utf8(letter,
              capital_a + static_cast<char32_t>(to_ascii_lower(c) - 'a') + (c >= 'a' ? gap : 0));
  return letter;
}

}  // namespace

std::string string_literal(std::string_view value) {
  std::string literal = "\"";
  for (const char c : value) {
    if (c == '"' || c == '\\') {
      literal += {'\\', c};
    } else if (c == '\n') {
      literal += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ' || c == '$') {
      literal += escape_of("hex", c);
    } else {
      literal += c;
    }
  }
  return literal + '"';
}

SlotText respell_string(std::string_view slot, std::string_view value, std::uint64_t seed) {
  const std::vector<std::string_view> pieces = pieces_of(value);
  // Beyond ASCII, a character may be one that is admitted only as an escape.
  if (pieces.empty() || !std::ranges::all_of(value, is_ascii)) {
    return std::nullopt;
  }
  Rng rng(seed);
  const std::size_t chosen = rng.below(pieces.size());
  const auto cut = static_cast<std::size_t>(pieces[chosen].data() - value.data());
  const std::string_view part = slot.ends_with("left") ? value.substr(0, cut) : value.substr(cut);
  if (slot == "left" || slot == "right") {
    return string_literal(part);
  }
  if (slot == "bare_left" || slot == "bare_right") {
    return is_bare(value) ? SlotText(part) : std::nullopt;
  }
  if (slot == "hex" || slot == "octal" || slot == "named") {
    std::string literal = "\"";
    for (std::size_t at = 0; at < pieces.size(); ++at) {
      const bool is_escaped = pieces[at].size() == 1 && (at == chosen || rng.below(8) == 0);
      literal += is_escaped ? escape_of(slot, pieces[at][0]) : inside_quotes(pieces[at]);
    }
    return literal + '"';
  }
  // The others depend on every character, and those of a placeholder are not known yet.
  if (pieces.size() != value.size()) {
    return std::nullopt;
  }
  if (slot == "left_length") {
    return std::to_string(cut);
  }
  std::string other(value);
  if (slot == "reversed") {
    std::ranges::reverse(other);
  } else {
    std::ranges::transform(other, other.begin(), [](char c) {
      return is_ascii_letter(c) ? static_cast<char>(c ^ 0x20) : c;
    });
  }
  return string_literal(other);
}

SlotText respell_name(std::string_view slot, std::string_view name, std::uint64_t seed) {
  const std::size_t chosen = seed % name.size();
  std::string spelling;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    if (slot == "full_width") {
      spelling += letter_in(c, kFullWidthA, 32);
    } else if (slot == "bold") {
      spelling += letter_in(c, kBoldA, 26);
    } else if (slot == "one_letter" && at == chosen) {
      spelling += c == 's' ? "\u017F" : letter_in(c, kMonospaceA, 26);
    } else if (slot == "underscore" && c == '_' && at > 0) {
      // No name can start with it.
      spelling += "\uFF3F";
    } else {
      spelling += c;
    }
  }
  return spelling;
}

SlotText respell_line_ends(std::string_view slot, std::string_view text, std::uint64_t seed) {
  if (text.find('\r') != std::string_view::npos || !text.ends_with('\n')) {
    return std::nullopt;
  }
  if (slot == "unended") {
    return std::string(text.substr(0, text.size() - 1));
  }
  constexpr std::array<std::string_view, 3> kEnds = {"\r\n", "\r", "\n"};
  Rng rng(seed);
  std::string result;
  for (const char c : text) {
    if (c != '\n') {
      result += c;
    } else if (slot == "mixed") {
      // A line feed would join the carriage return before it.
      result += kEnds.at(rng.below(result.ends_with('\r') ? 2 : 3));
    } else {
      result += kEnds.at(slot == "cr" ? 1 : 0);
    }
  }
  return result;
}

}  // namespace snipgate::corpus::rewriter
