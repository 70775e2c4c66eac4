#include "prompts/extract/python_text.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "analyzer/source/lexer.h"
#include "analyzer/source/lines.h"
#include "analyzer/syntax/parse.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {
namespace {

constexpr std::size_t kLongestParsed = std::size_t{1} << 20;
constexpr SourceOptions kAnyProgram{kLongestParsed, kLongestParsed, kLongestParsed};

bool starts_a_statement(std::string_view text) {
  static const RE2 kStatement(R"((?m)(?:^|\r)[ \t]*(?:>>> +)?(?:)"
                              R"((?:lazy +)?import +[\w.]+(?: +as +\w+)? *(?:[,;#\r]|$))"
                              R"(|(?:lazy +)?from +[\w.]+ +import\b)"
                              R"(|(?:async +)?def +\w+ *\()"
                              R"(|class +\w+ *[(:])"
                              R"(|for +[\w, ()]+ in .*[\])]:[ \r]*$)"
                              R"(|with +[\w.]+\(.*:[ \r]*$)"
                              R"(|%matplotlib\b)"
                              // A call, or an assignment. A shell's NAME=value is none.
                              R"(|[A-Za-z_][\w.]*\((?:[^s]|s[^)]|$)|(?:eval|exec|open)\()"
                              R"(|[A-Za-z_][\w.]*(?:\[.*\])?(?:, *\w+)* +[-+*/]?= +[^= ])"
                              R"(|[a-z_]\w*=[\w.]*[(\[{]))",
                              RE2::Latin1);
  return has_match(text, kStatement);
}

std::string_view first_code_line(std::string_view text) {
  for (Range line = line_from(text, 0); line.begin < text.size();
       line = line_from(text, after_line(text, line))) {
    const std::string_view content = trimmed(part_of(text, line));
    if (!content.empty() && !content.starts_with('#')) {
      return content;
    }
  }
  return {};
}

bool is_plain_word(std::string_view word) {
  return !word.empty() && !is_ascii_digit(word[0]) && classify_word(word) == TokenKind::kName &&
         word != "match" && word != "case" && word != "type";
}

bool is_prose_line(std::string_view line) {
  constexpr std::size_t kEnough = 200;
  line = line.substr(0, kEnough);
  line = line.substr(
      0, line.starts_with('%') || line.starts_with('!') ? 0 : line.find_first_of("\"'#"));
  bool after_word = false;
  while (!line.empty()) {
    const std::size_t length = std::ranges::find_if_not(line, is_ascii_word) - line.begin();
    const bool is_word = is_plain_word(line.substr(0, length));
    if (after_word && (is_word || line.substr(0, length) == "with")) {
      return true;
    }
    after_word = is_word && line.substr(length).starts_with(' ');
    line.remove_prefix(std::min(length + 1, line.size()));
  }
  return false;
}

bool starts_with_a_capital(std::string_view text) {
  return !text.empty() && text[0] >= 'A' && text[0] <= 'Z';
}

// A name right after a value, as in all prose. The parser is slow to say where a text fails.
bool has_adjacent_values(const Source& source, const Tokens& tokens) {
  const auto is_pair = [&source](const Token& first, const Token& second) {
    return ends_operand(first.kind) && second.kind == TokenKind::kName &&
           (first.kind != TokenKind::kName ||
            is_plain_word(part_of(source.text(), {first.span.begin, first.span.end})));
  };
  return std::ranges::adjacent_find(tokens.list, is_pair) != tokens.list.end();
}

// A call, an assignment, a private attribute, or a word that only a statement has.
bool does_something(const Source& source, const Tokens& tokens) {
  constexpr auto kCodeTokens = std::to_array<std::string_view>(
      {"=", "import", "while", "for", "with", "def", "class", "raise"});
  std::string_view before;
  bool after_operand = false;
  for (const Token& token : tokens.list) {
    const std::string_view text = part_of(source.text(), {token.span.begin, token.span.end});
    if (std::ranges::find(kCodeTokens, text) != kCodeTokens.end() ||
        (before == "." && text.starts_with('_')) || (text == "(" && after_operand)) {
      return true;
    }
    before = text;
    after_operand = token.kind == TokenKind::kName || text == ")" || text == "]";
  }
  return false;
}

}  // namespace

bool may_be_python(std::string_view text) {
  const auto source = Source::read(text, kAnyProgram);
  if (source && has_adjacent_values(*source, tokenize(source->text(), kAnyProgram))) {
    return false;
  }
  const auto tree = source.and_then([](const Source& it) { return parse(it, kAnyProgram); });
  return tree || (tree.error().rule != rule_id::kSyntax && tree.error().rule != rule_id::kFence &&
                  tree.error().rule != rule_id::kMagic);
}

bool looks_like_python(std::string_view text) {
  return starts_a_statement(text) || is_python_program(text);
}

std::string_view first_line(std::string_view text) {
  const std::size_t begin = std::min(text.find_first_not_of(" \t\r\n"), text.size());
  return trimmed(part_of(text, line_from(text, begin)));
}

bool opens_like_python(std::string_view text) {
  const std::string_view line = first_line(text);
  return line.starts_with("# ") || line.starts_with(R"(""")") || looks_like_python(line);
}

bool has_a_statement(std::string_view code) {
  static const RE2 kStatementLine(R"((?:^|[\r\n])\s*[^#\s])", RE2::Latin1);
  return has_match(code, kStatementLine);
}

bool has_an_import(std::string_view text) {
  static const RE2 kImport(
      R"((?m)(?:^|\r)[ \t]*(?:lazy +)?(?:import +[\w.]+(?: +as +\w+)? *(?:[,;#\r]|$)|from +[\w.]+ +import\b))",
      RE2::Latin1);
  return has_match(text, kImport);
}

bool opens_with_an_import(std::string_view text) { return has_an_import(first_code_line(text)); }

bool is_an_expression(std::string_view line) {
  static const RE2 kCodeTokens(R"([\w)\]]\((?:[^s]|s[^)])|\._|\b(?:eval|exec|open|__import__) *\()",
                               RE2::Latin1);
  return has_match(line, kCodeTokens);
}

bool is_prose(std::string_view text) { return is_prose_line(first_code_line(text)); }

bool has_a_sentence(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = trimmed(take_field(text, "\n"));
    if (starts_with_a_capital(line) && is_prose_line(line)) {
      return true;
    }
  }
  return false;
}

bool may_be_bare_code(std::string_view text) {
  static const RE2 kSign(R"([(=]|\._|\b(?:import|raise|while|for|with|class)\b)", RE2::Latin1);
  // A title such as "Summary (short)" has none of these.
  static const RE2 kSureSign(R"([=;_]|\w\(|\w\.\w|\b(?:import|eval|exec|open)\b)", RE2::Latin1);
  const std::string_view first = first_code_line(text);
  return !is_prose_line(first) && has_match(text, starts_with_a_capital(first) ? kSureSign : kSign);
}

bool may_start_a_statement(std::string_view text) {
  static const RE2 kStart(
      R"(^(?:@\w|(?:if|while|for|with|try|class|def|async)\b.*[:(\[{]|raise \w|)"
      R"((?:lazy )?import \w|[\w.]+(?:\[.*\])? *=[^=]))",
      RE2::Latin1);
  static const RE2 kMarkup(R"(^(?:<|\[? *\{ *["']|["']\w+["'] *:))", RE2::Latin1);
  const std::string_view line = first_code_line(text);
  return !is_prose_line(line) && !has_match(line, kMarkup) &&
         (has_match(line, kStart) || is_an_expression(line) || starts_a_statement(line));
}

bool is_broken_program(std::string_view text) {
  if (!opens_as_python(text)) {
    return false;
  }
  text = text.substr(0, kLongestParsed);
  const bool has_docstring = text.find(R"(""")") != std::string_view::npos;
  const bool imports = opens_with_an_import(text) && (has_docstring || !has_a_sentence(text));
  std::size_t lines = 0;
  std::size_t prose = 0;
  while (!text.empty()) {
    const std::string_view line = trimmed(take_field(text, "\r\n"));
    lines += line.empty() ? 0 : 1;
    prose += is_prose_line(line) ? 1 : 0;
  }
  return prose == 0 || (imports && 2 * prose <= lines);
}

bool opens_as_python(std::string_view text) { return starts_a_statement(first_code_line(text)); }

bool is_python_program(std::string_view text) {
  const auto source = Source::read(trimmed(text), kAnyProgram);
  if (!source) {
    return false;
  }
  const Tokens tokens = tokenize(source->text(), kAnyProgram);
  return !tokens.finding && does_something(*source, tokens) &&
         !has_adjacent_values(*source, tokens) && parse(*source, kAnyProgram);
}

}  // namespace snipgate::prompts
