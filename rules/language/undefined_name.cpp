#include "rules/finders.h"

namespace snipgate {

namespace {

Message definition_for(const NameUse& use, const Policy& policy) {
  const std::string_view module = policy.catalog->usually_imported_as(use.name);
  if (!module.empty() && policy.permits(module)) {
    return {"Add `import {} as {}` at the top.", Label(module), Label(use.name)};
  }
  if (policy.catalog->module(use.name) != nullptr && policy.permits(use.name)) {
    return {"Add `import {}` at the top.", Label(use.name)};
  }
  return "Check its spelling, and assign or import it before this line. Each snippet starts "
         "afresh.";
}

}  // namespace

// Such a name fails at run time, or picks up something of the host's.
void find_undefined_names(const RuleContext& context) {
  for (const NameUse& use : context.facts().undefined_names) {
    context.report(use.span, "This name has no value here.", definition_for(use, context.policy()));
  }
}

}  // namespace snipgate
