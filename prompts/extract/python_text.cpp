#include "prompts/extract/python_text.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "analyzer/source/lexer.h"
#include "analyzer/source/lines.h"
#include "analyzer/syntax/parse.h"

namespace snipgate::prompts {
namespace {

constexpr std::size_t kLongestParsed = std::size_t{1} << 20;
constexpr SourceOptions kAnyProgram{kLongestParsed, kLongestParsed, kLongestParsed};

bool starts_a_statement(std::string_view text) {
  static const RE2 kStatement(R"((?m)(?:^|\r)[ \t]*(?:>>> +)?(?:)"
                              R"(import +[\w.]+(?: +as +\w+)? *(?:[,;#\r]|$))"
                              R"(|from +[\w.]+ +import\b)"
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
  return RE2::PartialMatch({text.data(), text.size()}, kStatement);
}

// A call, an assignment, a private attribute, or a word that only a statement has.
bool does_something(const Source& source) {
  constexpr auto kCodeTokens = std::to_array<std::string_view>(
      {"=", "import", "while", "for", "with", "def", "class", "raise"});
  const Tokens tokens = tokenize(source.text(), kAnyProgram);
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
  const auto tree = Source::read(text, kAnyProgram).and_then([](const Source& source) {
    return parse(source, kAnyProgram);
  });
  return tree || (tree.error().rule != rule_id::kSyntax && tree.error().rule != rule_id::kFence &&
                  tree.error().rule != rule_id::kMagic);
}

bool looks_like_python(std::string_view text) {
  return starts_a_statement(text) || is_python_program(text);
}

bool has_an_import(std::string_view text) {
  static const RE2 kImport(
      R"((?m)(?:^|\r)[ \t]*(?:import +[\w.]+(?: +as +\w+)? *(?:[,;#\r]|$)|from +[\w.]+ +import\b))",
      RE2::Latin1);
  return RE2::PartialMatch({text.data(), text.size()}, kImport);
}

bool opens_as_python(std::string_view text) {
  for (Range line = line_from(text, 0); line.begin < text.size();
       line = line_from(text, after_line(text, line))) {
    const std::string_view content = trimmed(part_of(text, line));
    if (!content.empty() && !content.starts_with('#')) {
      return starts_a_statement(content);
    }
  }
  return false;
}

bool is_python_program(std::string_view text) {
  const auto source = Source::read(trimmed(text), kAnyProgram);
  return source && does_something(*source) && parse(*source, kAnyProgram);
}

}  // namespace snipgate::prompts
