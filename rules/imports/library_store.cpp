#include "rules/finders.h"

namespace snipgate {

// A changed library no longer does what its table says.
void find_library_stores(const RuleContext& context) {
  for (const Span span : context.facts().library_stores) {
    context.report(
        span, "This may change an object that belongs to a library.",
        "Keep the value in a variable of your own. Set a column with df[\"name\"] = ..., "
        "and an option with the library's function for it.");
  }
}

}  // namespace snipgate
