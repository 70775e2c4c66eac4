#include "rules/finders.h"

namespace snipgate {

// What was not analysed is not approved.
void find_analysis_limit(const RuleContext& context) {
  if (context.facts().exhausted) {
    context.report({}, "The snippet's names and values are too tangled to check.",
                   "Use fewer aliases and reassignments, and write strings out in full.");
  }
}

}  // namespace snipgate
