#include "rules/finders.h"

namespace snipgate {

// A small table that is typed in stays under the literal caps, and looks like an answer.
void find_ignored_inputs(const RuleContext& context) {
  for (const Span span : context.facts().results_without_input) {
    context.report(span, "The result does not depend on any of the supplied data.",
                   "Compute it from the supplied variables or files. Do not type their values in, "
                   "and do not assign sample data to their names.");
  }
}

}  // namespace snipgate
