#include "rules/capabilities/needs.h"
#include "rules/finders.h"

namespace snipgate {

// Readers and writers take any path, and many take a URL.
void find_file_access(const RuleContext& context) {
  for (const UnmetNeed& need : unmet_needs(context)) {
    if (need.capability == Capability::kReadFile) {
      context.about(need.name).report(
          need.span, {"{} reads a file or a URL, which this policy does not allow.", need.subject},
          instead_of_reading(context.policy()).overridden_by(need.hint));
    } else if (need.capability == Capability::kWriteFile) {
      context.about(need.name).report(
          need.span, {"{} writes a file, which this policy does not allow.", need.subject},
          how_to_return(context.policy()).overridden_by(need.hint));
    }
  }
}

}  // namespace snipgate
