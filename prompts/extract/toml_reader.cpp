// Parses TOML into a Document.
#include <toml++/toml.h>

#include "analyzer/source/lines.h"
#include "prompts/extract/document.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {
namespace {

// The library's tree takes hundreds of bytes for each value.
constexpr std::size_t kLargestToml = std::size_t{1} << 20;

std::size_t offset_in_toml(const Lines& lines, toml::source_position at) {
  const std::uint32_t line = std::max<std::uint32_t>(at.line, 1);
  const std::uint32_t column = std::max<std::uint32_t>(at.column, 1);
  return lines.range_of({.line = line, .column = column, .end_line = line, .end_column = column})
      .begin;
}

void add_toml_string(Document& document, std::string_view text, std::size_t begin,
                     std::string_view value) {
  const std::string_view rest = text.substr(begin);
  const bool is_triple = rest.starts_with(R"(""")") || rest.starts_with("'''");
  begin = std::min(text.size(), begin + (is_triple ? 3 : 1));
  if (is_triple && begin < text.size() && is_line_end(text[begin])) {
    begin = after_line(text, {begin, begin});
  }
  document.add_string(value, {begin, text.size()},
                      rest.starts_with('"') ? ScalarStyle::kTomlBasic : ScalarStyle::kTomlLiteral);
}

// False if it is too deep.
bool add_toml(Document& document, std::string_view text, const Lines& lines,
              const toml::node& node) {
  if (const auto* string = node.as_string()) {
    add_toml_string(document, text, offset_in_toml(lines, node.source().begin), string->get());
    return true;
  }
  if (node.is_value()) {
    document.add_other();
    return true;
  }
  bool fits = document.open(node.is_table() ? NodeKind::kMap : NodeKind::kList);
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table) {
      document.set_key(key.str(), offset_in_toml(lines, key.source().begin));
      fits = fits && add_toml(document, text, lines, value);
    }
  } else if (const toml::array* array = node.as_array()) {
    for (const toml::node& value : *array) {
      fits = fits && add_toml(document, text, lines, value);
    }
  }
  document.close();
  return fits;
}

}  // namespace

tl::expected<Document, ReadError> read_toml(const TracedText& source) {
  // The library recurses on the parts of a dotted key, without a limit.
  static const RE2 kLongKey(R"((?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){24})",
                            RE2::Latin1);
  const std::string& text = source.text();
  const auto read_error = [&source](std::size_t offset, std::string_view message) {
    return tl::unexpected(ReadError{source.origin({offset, 0}).begin, std::string(message)});
  };
  if (text.size() > kLargestToml) {
    return read_error(0, "a TOML prompt may have 1 MiB; split it");
  }
  if (const std::optional<Range> key = next_match(text, kLongKey, 0)) {
    return read_error(key->begin, "this key has more than 24 parts");
  }
  const Lines lines(text);
  Document document(source);
  try {
    if (!add_toml(document, text, lines, toml::parse(text))) {
      return read_error(0, Document::kTooDeep);
    }
  } catch (const toml::parse_error& cause) {
    return read_error(offset_in_toml(lines, cause.source().begin),
                      "not valid TOML: " + std::string(cause.description()));
  }
  return document;
}

}  // namespace snipgate::prompts
