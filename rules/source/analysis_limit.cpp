#include "rules/finders.h"

namespace snipgate {

// What was not analysed is not approved.
void find_analysis_limit(const RuleContext& context) {
  if (context.facts().exhausted) {
    const std::uint32_t begin = context.facts().source_begin;
    context.report({begin, begin}, "The snippet's names and values are too tangled to check.",
                   "Use fewer aliases and reassignments, and write strings out in full.");
  }
}

}  // namespace snipgate
