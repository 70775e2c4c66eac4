#include "rules/finders.h"

namespace snipgate {

// The class of a value leads to constructors and methods that no table covers.
void find_kept_types(const RuleContext& context) {
  for (const Span span : context.facts().escaping_type_calls) {
    context.about(Label("type"))
        .report(span, "The result of `type` may only be compared or printed.",
                "Test with `isinstance`, or take the text `type(x).__name__`.");
  }
}

}  // namespace snipgate
