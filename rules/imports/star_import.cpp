#include "rules/finders.h"

namespace snipgate {

// A star binds names that cannot be looked up in the tables.
void find_star_imports(const RuleContext& context) {
  for (const Construct& construct : context.facts().constructs) {
    if (construct.kind == ConstructKind::kStarImport) {
      context.report(construct.span, "`import *` brings in names that cannot be checked.",
                     "Import each name that you use, or import the module and use a dot.");
    }
  }
}

}  // namespace snipgate
