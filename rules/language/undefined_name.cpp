#include <algorithm>
#include <set>
#include <vector>

#include "analyzer/policy/dotted_path.h"
#include "rules/finders.h"
#include "rules/names.h"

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
  return Message("Check its spelling, and assign or import it earlier in this code.")
      .overridden_by(policy.instead_of(path_to("builtins", use.name)));
}

// Empty unless the tables know it as a module's name.
Label as_module_name(std::string_view name, const Catalog& catalog) {
  return catalog.usually_imported_as(name).empty() ? catalog.known_module(name) : Label(name);
}

}  // namespace

// Such a name fails at run time, or picks up something of the host's.
void find_undefined_names(const RuleContext& context) {
  const Policy& policy = context.policy();
  std::vector<NameUse> uses = context.facts().undefined_names;
  std::ranges::stable_sort(uses, {}, [](const NameUse& use) { return use.span.begin; });
  std::set<std::string_view> quoted;
  for (const NameUse& use : uses) {
    // An identifier holds no spaces, quotes or controls, so a message may quote it.
    const Label name = snippets_own(use.name, policy);
    if (name.empty()) {
      context.about(as_module_name(use.name, *policy.catalog))
          .report(use.span, "This name has no value here.", definition_for(use, policy));
    } else if (quoted.insert(use.name).second) {
      context.about(name).report(use.span, {"`{}` has no value here.", name},
                                 definition_for(use, policy));
    }
  }
}

}  // namespace snipgate
