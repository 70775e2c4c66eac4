#include "rules/finders.h"
#include "rules/names.h"

namespace snipgate {

// In a container or an argument, a module's members could be read without their table.
void find_modules_as_values(const RuleContext& context) {
  for (const SymbolUse& use : context.facts().symbols) {
    const bool shown = use.alone && context.policy().output_characters > 0;
    if (use.symbol->kind == SymbolKind::kModule && !shown && use.usage != Usage::kImported &&
        use.usage != Usage::kPath && use.usage != Usage::kAliased) {
      context.about(name_of(*use.symbol, context.policy()))
          .report(use.span, {"The module `{}` is used as a value.", use.symbol->label},
                  "Name one of its members after a dot. If you meant a variable, give that "
                  "another name than the module's.");
    }
  }
}

}  // namespace snipgate
