#include "rules/finders.h"
#include "rules/names.h"

namespace snipgate {

// `__builtins__`, `__import__` and `__loader__` are the interpreter's own.
void find_reserved_names(const RuleContext& context) {
  for (const NameUse& use : context.facts().special_names) {
    const Policy& policy = context.policy();
    if (policy.dynamic && (!use.name.ends_with("__") || policy.permits_special_method(use.name) ||
                           (use.in_class && use.usage == Usage::kStored))) {
      continue;
    }
    const bool harmless =
        use.in_class ? policy.permits_special_method(use.name) ||
                           (use.usage == Usage::kStored && !use.name.ends_with("__"))
                     : use.usage != Usage::kStored &&
                           (use.name == "__name__" ||
                            (use.name == "__doc__" && policy.permits_private_attribute(use.name)));
    if (!harmless && use.name == "__slots__" && policy.permits_special_method(use.name)) {
      context.about(Label("__slots__"))
          .report(use.span, "`__slots__` may only be set, in a class, to plain constant names.",
                  "Write the names out in a tuple, or leave `__slots__` out.");
    } else if (!harmless) {
      context.about(snippets_own(use.name, policy))
          .report(use.span, "Names that start with two underscores belong to the interpreter.",
                  use.in_class && policy.classes
                      ? Message("This special method is not on offer. Use a plain method.")
                      : Message("Use a plain name. Only `__name__` may be read."));
    }
  }
}

}  // namespace snipgate
