#include "rules/finders.h"
#include "rules/names.h"

namespace snipgate {

// Private attributes lead from any value to the interpreter's internals.
void find_private_attributes(const RuleContext& context) {
  for (const AttributeUse& use : context.facts().attributes) {
    const Policy& policy = context.policy();
    if (!use.name.starts_with('_') || use.own ||
        ((use.usage != Usage::kStored || policy.dynamic) &&
         policy.permits_private_attribute(use.name))) {
      continue;
    }
    const Label name = use.entries.empty() ? snippets_own(use.name, policy) : use.label();
    context.about(name).report(
        use.span,
        use.origin == Origin::kString
            ? Message("This string names a private attribute, one that starts with `_`.")
            : Message("An attribute that starts with `_` is private."),
        use.name.ends_with("__")
            ? Message("Use an operator or a builtin instead, such as `len(x)` or "
                      "`type(x).__name__`.")
            : Message("Use public attributes and methods. For a column, write df[\"name\"]."));
  }
}

}  // namespace snipgate
