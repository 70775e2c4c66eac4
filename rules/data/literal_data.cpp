#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "rules/finders.h"

namespace snipgate {

namespace {

void report_over_limit(const RuleContext& context, std::size_t LiteralCount::*kind,
                       const Message& noun, const Message& hint) {
  const Policy& policy = context.policy();
  std::vector<LiteralGroup> over;
  for (const LiteralGroup& group : context.facts().literals.containers) {
    if (group.count.*kind > policy.literals_per_container) {
      over.push_back(group);
    }
  }
  // Of containers inside one another, the outermost is the one to rewrite.
  std::ranges::sort(over, [](const LiteralGroup& left, const LiteralGroup& right) {
    return std::pair(left.span.begin, right.span.end) < std::pair(right.span.begin, left.span.end);
  });
  std::uint32_t covered = 0;
  for (const LiteralGroup& group : over) {
    if (group.span.end > covered) {
      covered = group.span.end;
      context.report(group.span,
                     {"This container holds {} typed-in {}; the limit is {}.", group.count.*kind,
                      noun, policy.literals_per_container},
                     hint, passed_cap(group.count.*kind, policy.literals_per_container));
    }
  }
  // In a session the count runs over all cells, and the new one gets the finding.
  const std::uint32_t begin = context.facts().source_begin;
  std::size_t total = 0;
  std::optional<Span> passed;
  for (const LiteralGroup& group : context.facts().literals.additions) {
    total += group.count.*kind;
    if (total > policy.literals_per_file && (!passed || passed->begin < begin)) {
      passed = group.span;
    }
  }
  if (passed && over.empty()) {
    context.report(*passed,
                   {"The {} containers hold {} typed-in {} in all; the limit is {}.",
                    begin == 0 ? Message("snippet's") : Message("session's"), total, noun,
                    policy.literals_per_file},
                   hint, passed_cap(total, policy.literals_per_file));
  }
}

}  // namespace

// A table that a model types from memory looks like data and is not.
void find_literal_data(const RuleContext& context) {
  report_over_limit(
      context, &LiteralCount::numbers, "numbers",
      "Do not type data in from memory. Take it from the supplied variables, or say that it is "
      "missing. Build a grid with a formula or a range, and copies with `np.full` or `np.repeat`.");
  report_over_limit(
      context, &LiteralCount::texts, "texts",
      "Do not type data in from memory. Build labels in a comprehension, make copies with "
      "`np.repeat`, and keep a list that you need twice in a variable.");
}

}  // namespace snipgate
