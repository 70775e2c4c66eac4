#include "rules/finders.h"

namespace snipgate {

// A receiver's class is seldom known, so a denied method is denied by its name.
void find_denied_members(const RuleContext& context) {
  const Policy& policy = context.policy();
  const auto report = [&context](Span span, const std::string& denied) {
    context.about(Label(denied))
        .report(span, {"`{}` is not allowed by this policy.", Label(denied)},
                "Compute the result without it.");
  };
  for (const std::string& denied : policy.denied_members) {
    for (const SymbolUse& use : context.facts().symbols) {
      if (use.named && use.symbol->path == denied && use.symbol->kind != SymbolKind::kNested) {
        report(use.span, denied);
      }
    }
  }
  for (const std::string& denied : policy.denied_attributes) {
    for (const AttributeUse& use : context.facts().attributes) {
      if (use.name == denied) {
        report(use.span, denied);
      }
    }
  }
}

}  // namespace snipgate
