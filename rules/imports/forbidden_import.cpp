#include "analyzer/engine/importable_modules.h"
#include "analyzer/policy/dotted_path.h"
#include "rules/finders.h"
#include "rules/names.h"

namespace snipgate {

namespace {

bool is_forbidden(const Policy& policy, const Symbol& symbol) {
  // Builtins need no import, so only a denial withholds one.
  if (symbol.builtin || (symbol.parent != nullptr && symbol.parent->builtin)) {
    return any_covers(policy.denied_imports, symbol.path);
  }
  return symbol.kind == SymbolKind::kModule ? !policy.leads_to_permitted(symbol.path)
                                            : !policy.permits(symbol.path);
}

}  // namespace

// The policy's list decides which modules, and which parts of them, a snippet may use.
void find_forbidden_imports(const RuleContext& context) {
  const Policy& policy = context.policy();
  for (const SymbolUse& use : context.facts().symbols) {
    const Symbol& symbol = *use.symbol;
    // What lies below a withheld module has been reported with it.
    if (!use.named || !is_forbidden(policy, symbol) ||
        (symbol.parent != nullptr && !symbol.builtin && is_forbidden(policy, *symbol.parent))) {
      continue;
    }
    const Message subject =
        symbol.label.empty() ? Message("This module") : Message("`{}`", symbol.label);
    context.about(name_of(symbol, policy))
        .report(use.span, {"{} is not allowed by this policy.", subject},
                any_covers(policy.denied_imports, symbol.path) && symbol.parent != nullptr
                    ? Message("Compute the result without it.")
                    : importable_modules(policy).overridden_by(policy.instead_of(symbol.path)));
  }
  for (const Construct& construct : context.facts().constructs) {
    if (construct.kind == ConstructKind::kRelativeImport) {
      context.report(construct.span,
                     "A snippet is not part of a package, so it has no relative imports.",
                     importable_modules(policy));
    }
  }
}

}  // namespace snipgate
