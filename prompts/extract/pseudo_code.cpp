#include "prompts/extract/pseudo_code.h"

#include <string>

#include "analyzer/source/lexer.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {

bool is_pseudo_code(std::string_view line) {
  static const RE2 kAside(R"(\([^()]*(?:\)|$)|(?:<-|\xe2\x86\x90|//).*)", RE2::Latin1);
  static const RE2 kScriptImport(R"(\bfrom +["'])", RE2::Latin1);
  std::string outline(line);
  RE2::GlobalReplace(&outline, kAside, "(_)");
  return may_start_a_statement(outline) && !has_match(line, kScriptImport) &&
         (opens_as_python(line) || outline.ends_with(':') || outline.ends_with("(_)"));
}

TracedText imports_and_calls_in(const TracedText& source, Range line) {
  static const RE2 kImport(
      R"((?:lazy +)?import +[A-Za-z_]\w*(?:\.\w+)*(?: *, *[A-Za-z_]\w*(?:\.\w+)*)*|)"
      R"((?:lazy +)?from +[A-Za-z_][\w.]* +import +[A-Za-z_]\w*(?: *, *[A-Za-z_]\w*)*)",
      RE2::Latin1);
  // Strings, comments and what a statement defines are matched only to be passed over.
  static const RE2 kPiece(
      R"("[^"]*"|'[^']*'|#.*|(?:def|class) +\w+|\.?[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*\(?)",
      RE2::Latin1);
  const std::string_view text = part_of(source.text(), {0, line.end});
  if (const std::optional<Range> statement = match_at(text, kImport, line.begin)) {
    // As in "import os, sys or any other", a sentence that was wrapped.
    static const RE2 kSentence(R"(^(?:\.$|\. |,? +(?:[b-z]|a[^s])))", RE2::Latin1);
    return has_match(text.substr(statement->end), kSentence) ? TracedText()
                                                             : cut(source, *statement);
  }
  TracedText code;
  for (auto piece = next_match(text, kPiece, line.begin); piece;
       piece = next_match(text, kPiece, piece->end)) {
    const std::string_view call = part_of(text, *piece);
    if (call.ends_with('(') && is_ascii_word(call[0]) &&
        classify_word(call.substr(0, call.find_first_of(".("))) == TokenKind::kName) {
      code.append(source, *piece);
      code.append_instead(")\n", source.origin({piece->end, piece->end}));
    }
  }
  return code;
}

}  // namespace snipgate::prompts
