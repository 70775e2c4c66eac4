#include "rules/finders.h"

namespace snipgate {

// `__builtins__`, `__import__` and `__loader__` are the interpreter's own.
void find_reserved_names(const RuleContext& context) {
  for (const NameUse& use : context.facts().special_names) {
    const bool harmless = use.usage == Usage::kStored
                              ? use.in_class &&
                                    context.policy().permits_private_attribute(use.name) &&
                                    use.name.ends_with("__")
                              : use.name == "__name__";
    if (!harmless) {
      context.report(use.span, "Names that start with two underscores belong to the interpreter.",
                     "Use a plain name. Only `__name__` may be read.");
    }
  }
}

}  // namespace snipgate
