#include "rules/capabilities/needs.h"
#include "rules/finders.h"

namespace snipgate {

// Every capability apart from files and the network, which have rules of their own.
void find_forbidden_capabilities(const RuleContext& context) {
  for (const UnmetNeed& need : unmet_needs(context)) {
    const auto report = [&](const Message& effect, const Message& hint) {
      context.about(need.name).report(
          need.span, {"{} {}, which this policy does not allow.", need.subject, effect},
          hint.overridden_by(need.hint));
    };
    switch (need.capability) {
      case Capability::kProcess:
        report("starts or controls a process", "Do the work in the snippet itself, step by step.");
        break;
      case Capability::kEvaluate:
        report("runs text as code", "Write the code out.");
        break;
      case Capability::kReflect:
        report("reaches objects that cannot be checked",
               "Name the function or attribute directly.");
        break;
      case Capability::kDeserialise:
        report("can load a pickle, and so run code", instead_of_reading(context.policy()));
        break;
      case Capability::kRawMemory:
        report("reaches raw memory", "Use ordinary arrays and indexing.");
        break;
      case Capability::kPlot:
        report("draws a chart", {"Leave the drawing out. {}", how_to_return(context.policy())});
        break;
      case Capability::kReadFile:
      case Capability::kWriteFile:
      case Capability::kNetwork:
        break;
    }
  }
}

}  // namespace snipgate
