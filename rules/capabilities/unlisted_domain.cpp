#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rules/capabilities/needs.h"
#include "rules/finders.h"
#include "rules/names.h"

namespace snipgate {

// The host would refuse the request anyway; here the model learns of it before the run.
void find_unlisted_domains(const RuleContext& context) {
  const Policy& policy = context.policy();
  for (const UrlUse& url : context.facts().urls) {
    if (!url.authority.empty() && policy.permits_domain(url.authority)) {
      continue;
    }
    context.about(snippets_own(url.authority, policy))
        .report(url.span,
                url.authority.empty() ? Message("This is not a plain http or https URL.")
                                      : Message("This policy does not list this URL's domain."),
                policy.domains.empty()
                    ? Message("No domain can be reached. {}", instead_of_reading(policy))
                    : Message("Use only these domains: {}.",
                              Label(fmt::to_string(fmt::join(policy.domains, ", ")))));
  }
}

}  // namespace snipgate
