#include "rules/capabilities/needs.h"
#include "rules/finders.h"

namespace snipgate {

// A connection can carry data out, or reach a service that trusts this machine.
void find_network_access(const RuleContext& context) {
  for (const UnmetNeed& need : unmet_needs(context)) {
    if (need.capability == Capability::kNetwork) {
      context.about(need.name).report(
          need.span, {"{} can open a connection, which this policy does not allow.", need.subject},
          instead_of_reading(context.policy()).overridden_by(need.hint));
    }
  }
}

}  // namespace snipgate
