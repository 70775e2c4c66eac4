#include <algorithm>
#include <set>
#include <vector>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/source/encoding.h"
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
  return Message("Check its spelling, and assign or import it earlier in this code.")
      .overridden_by(policy.instead_of(path_to("builtins", use.name)));
}

// The one label that is the snippet's own text. An identifier holds no spaces, quotes or controls.
Label shortened_name(std::string_view name) {
  constexpr std::size_t kLongestName = 60;
  std::size_t end = 0;
  for (std::size_t count = 0; count < kLongestName && end < name.size(); ++count) {
    end += first_code_point(name.substr(end)).length;
  }
  return Label(std::string(name.substr(0, end)) + (end < name.size() ? "..." : ""));
}

}  // namespace

// Such a name fails at run time, or picks up something of the host's.
void find_undefined_names(const RuleContext& context) {
  const Policy& policy = context.policy();
  // Where the snippet could print or raise the name anyway, quoting it lets nothing new out.
  const bool may_quote = policy.error_messages || policy.output_characters > 0;
  std::vector<NameUse> uses = context.facts().undefined_names;
  std::ranges::stable_sort(uses, {}, [](const NameUse& use) { return use.span.begin; });
  std::set<std::string_view> quoted;
  for (const NameUse& use : uses) {
    if (!may_quote) {
      context.report(use.span, "This name has no value here.", definition_for(use, policy));
    } else if (quoted.insert(use.name).second) {
      context.report(use.span, {"`{}` has no value here.", shortened_name(use.name)},
                     definition_for(use, policy));
    }
  }
}

}  // namespace snipgate
