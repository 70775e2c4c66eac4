#include "prompts/extract/string_literal.h"

#include <algorithm>
#include <utility>

#include "analyzer/source/escapes.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {
namespace {

// `meaning` gives the text for each match.
template <typename Meaning>
void append_replaced(TracedText& result, const TracedText& source, Range part, const RE2& pattern,
                     Meaning meaning) {
  const std::string_view text = part_of(source.text(), {0, part.end});
  std::size_t at = part.begin;
  while (const std::optional<Range> match = next_match(text, pattern, at)) {
    result.append(source, {at, match->begin});
    result.append_instead(meaning(part_of(text, *match)), source.origin(*match));
    at = match->end;
  }
  result.append(source, {at, part.end});
}

std::string value_of_escape(std::string_view escape) {
  if (escape == "\\/" || escape == "\\`" || escape == "\\$") {
    return std::string(escape.substr(1));
  }
  StringValue value;
  return append_unescaped(escape, {}, value) ? std::string(escape) : std::move(value.text);
}

}  // namespace

std::optional<QuotedString> quoted_at(std::string_view text, std::size_t at, bool spans_lines) {
  const std::string_view rest = text.substr(at);
  const std::string_view quote =
      rest.substr(0, rest.starts_with(R"(""")") || rest.starts_with("'''") ? 3 : 1);
  const std::size_t begin = at + quote.size();
  for (at = begin; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == quote[0] && text.substr(at).starts_with(quote)) {
      return QuotedString{{begin, at}, at + quote.size()};
    }
    if (is_line_end(text[at]) && quote.size() == 1 && !spans_lines) {
      break;
    }
  }
  return std::nullopt;
}

void append_decoded(TracedText& value, const TracedText& source, Range body) {
  static const RE2 kEscape(
      R"(\\(?:[0-7]{1,3}|x\w{2}|u\w{4}|U\w{8}|N\{[\w -]{1,99}\}|[\n\\'"/abfnrtv]))", RE2::Latin1);
  append_replaced(value, source, body, kEscape, value_of_escape);
}

TracedText decoded(const TracedText& source, Range body) {
  TracedText value;
  append_decoded(value, source, body);
  return value;
}

TracedText with_strings_opened(const TracedText& source) {
  static const RE2 kHiding(R"(\\n["'](?:\s*\+\s*["']|)|\\[\\'"`$nt])", RE2::Latin1);
  TracedText opened;
  append_replaced(opened, source, {0, source.text().size()}, kHiding,
                  [](std::string_view match) { return value_of_escape(match.substr(0, 2)); });
  return opened;
}

TracedText without_entities(TracedText code) {
  static const RE2 kEntity("&(?:lt|gt|amp|quot|apos);", RE2::Latin1);
  if (!has_match(code.text(), kEntity)) {
    return code;
  }
  TracedText plain;
  append_replaced(plain, code, {0, code.text().size()}, kEntity, [](std::string_view entity) {
    constexpr std::string_view kNames = "&lt;<&gt;>&amp;&&quot;\"&apos;'";
    return kNames.substr(kNames.find(entity) + entity.size(), 1);
  });
  return may_be_python(plain.text()) ? std::move(plain) : std::move(code);
}

}  // namespace snipgate::prompts
