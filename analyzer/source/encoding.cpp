#include "analyzer/source/encoding.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "analyzer/source/text.h"

namespace snipgate {
namespace {

SpanFinding encoding_finding(std::size_t begin, std::size_t length, const Wording& wording) {
  return make_finding(to_span({begin, begin + length}), wording, rule_id::kEncoding);
}

// Unicode's Bidi_Control property.
bool is_bidirectional_control(char32_t c) {
  return c == 0x061C || c == 0x200E || c == 0x200F || (c >= 0x202A && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

// The codec that CPython reads from a comment, or nothing.
std::string_view declared_codec(std::string_view comment) {
  constexpr std::string_view kMark = "coding";
  for (std::size_t at = comment.find(kMark); at != std::string_view::npos;
       at = comment.find(kMark, at + 1)) {
    std::string_view rest = comment.substr(at + kMark.size());
    if (!rest.starts_with(':') && !rest.starts_with('=')) {
      continue;
    }
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t", 1), rest.size()));
    const auto end = std::ranges::find_if(
        rest, [](char c) { return !is_ascii_word(c) && c != '-' && c != '.'; });
    if (end != rest.begin()) {
      return {rest.begin(), end};
    }
  }
  return {};
}

bool names_utf8(std::string_view codec) {
  std::string name;
  for (const char c : codec.substr(0, 6)) {
    name += c == '_' ? '-' : to_ascii_lower(c);
  }
  // CPython takes every "utf-8-..." for UTF-8 without looking the codec up.
  return name == "utf-8" || name == "utf-8-" || name == "utf8";
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
  utf8proc_int32_t value = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &value);
  if (length <= 0) {
    return {};
  }
  return {static_cast<char32_t>(value), static_cast<std::uint32_t>(length)};
}

std::size_t count_code_points(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation_byte);
}

void append_utf8(std::string& text, char32_t code_point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
  text.append(bytes.begin(), bytes.begin() + length);
}

std::optional<SpanFinding> find_forbidden_bytes(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == '\0') {
      return encoding_finding(at, 1,
                              {"The source contains a NUL byte.",
                               "Save the file as UTF-8. In a string, write a NUL as `\\0`."});
    }
    if (is_ascii(text[at])) {
      ++at;
      continue;
    }
    const CodePoint next = first_code_point(text.substr(at));
    if (next.length == 0) {
      return encoding_finding(at, 1, {"This byte is not valid UTF-8.", "Save the file as UTF-8."});
    }
    if (is_bidirectional_control(next.value)) {
      return encoding_finding(
          at, next.length,
          {"A bidirectional control character can make code look different from "
           "what runs.",
           "Remove it; in a string, write it as a `\\u` escape."});
    }
    at += next.length;
  }
  return std::nullopt;
}

std::optional<SpanFinding> find_foreign_coding_line(std::string_view text) {
  std::size_t start = 0;
  for (int number = 1; number <= 2 && start < text.size(); ++number) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    const std::size_t first = line.find_first_not_of(" \t\f");
    if (first != std::string_view::npos && line[first] != '#') {
      break;
    }
    const std::string_view codec = declared_codec(line);
    if (names_utf8(codec)) {
      break;
    }
    if (!codec.empty()) {
      return encoding_finding(
          start + first, line.size() - first,
          {"Python reads this comment as a coding line, and it names an encoding "
           "other than UTF-8.",
           "Remove the comment, and save the file as UTF-8."});
    }
    start += line.size() + 1;
  }
  return std::nullopt;
}

}  // namespace snipgate
