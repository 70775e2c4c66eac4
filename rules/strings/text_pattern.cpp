#include "rules/finders.h"

namespace snipgate {

namespace {

// In the source, or else in a string as escapes and concatenation leave it.
std::optional<Span> first_match(const Pattern& pattern, const Facts& facts) {
  if (const std::optional<std::string_view> found = pattern.find_in(facts.source)) {
    const auto begin =
        facts.source_begin + static_cast<std::uint32_t>(found->data() - facts.source.data());
    return Span{begin, begin + static_cast<std::uint32_t>(found->size())};
  }
  for (const TextUse& use : facts.texts) {
    if (pattern.find_in(use.text)) {
      return use.span;
    }
  }
  return std::nullopt;
}

}  // namespace

// The policy's own words, wherever they stand: in code, a string or a comment.
void find_text_patterns(const RuleContext& context) {
  for (const Pattern& pattern : context.policy().denied_texts) {
    if (const std::optional<Span> span = first_match(pattern, context.facts())) {
      context.about(Label(pattern.text()))
          .report(*span,
                  {"This matches `{}`, which this policy does not allow.", Label(pattern.text())},
                  "Leave it out, of strings and comments too.");
    }
  }
}

}  // namespace snipgate
