#include "prompts/extract/marks.h"

#include <re2/re2.h>

#include "analyzer/source/lines.h"

namespace snipgate::prompts {

std::optional<Mark> read_mark(std::string_view words) {
  static const RE2 kCounterExample(R"(counter-example(?:[ \t]+([a-z-]{1,60}))?)");
  words = trimmed(words);
  if (words == mark_name(MarkKind::kFragment)) {
    return Mark{MarkKind::kFragment};
  }
  Mark mark{MarkKind::kCounterExample};
  if (RE2::FullMatch({words.data(), words.size()}, kCounterExample, &mark.rule)) {
    return mark;
  }
  return std::nullopt;
}

bool starts_like_a_mark(std::string_view text) {
  if (!text.starts_with("<!--")) {
    return false;
  }
  static const RE2 kAddressed(R"((?i)^<!--+\s*snip-?gate)", RE2::Latin1);
  static const RE2 kSection(R"(^<!--\s*snipgate-policy\b)", RE2::Latin1);
  const re2::StringPiece piece(text.data(), text.size());
  return RE2::PartialMatch(piece, kAddressed) && !RE2::PartialMatch(piece, kSection);
}

std::optional<std::string_view> mark_comment(std::string_view line) {
  if (line.find("<!--") == std::string_view::npos) {
    return std::nullopt;
  }
  static const RE2 kComment(R"([ \t>]*(?:(?:[-+*]|\d+[.)]) +)?<!-- *snipgate *:(.*?)-->[ \t]*)",
                            RE2::Latin1);
  re2::StringPiece words;
  if (!RE2::FullMatch({line.data(), line.size()}, kComment, &words)) {
    return std::nullopt;
  }
  return std::string_view(words.data(), words.size());
}

std::string_view mark_name(MarkKind kind) {
  return kind == MarkKind::kFragment         ? "fragment"
         : kind == MarkKind::kCounterExample ? "counter-example"
                                             : "";
}

}  // namespace snipgate::prompts
