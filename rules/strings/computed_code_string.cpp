#include "rules/finders.h"

namespace snipgate {

// A string that acts as code must be one that we can read.
void find_computed_code_strings(const RuleContext& context) {
  for (const ArgumentUse& use : context.facts().arguments) {
    const auto report = [&](const Message& effect, const Message& hint) {
      context.about(use.callee)
          .report(use.span,
                  use.malformed ? Message("`{}` {}, and this text is not in a form that can be "
                                          "checked.",
                                          use.callee, effect)
                                : Message("`{}` {}, and this value is not known in advance.",
                                          use.callee, effect),
                  hint.overridden_by(use.entry->hint));
    };
    if (use.kind == ArgumentKind::kAttribute) {
      report("reads the attribute that a text names", "Write the attribute after a dot.");
    } else if (use.kind == ArgumentKind::kDispatch) {
      report("calls any method that a text names",
             "Write the names in place, as in \"mean\", or pass a lambda: `lambda x: f(x)`.");
    } else if (use.kind == ArgumentKind::kFormat) {
      report(
          "follows the attributes that a template names",
          "Use an f-string, or a function that returns one. For a column, write df[\"format\"].");
    } else if (use.kind == ArgumentKind::kFormula) {
      report("runs the terms of a formula as code",
             "Write the formula as one constant, or pass the columns as arrays instead.");
    } else if (use.kind == ArgumentKind::kColumnExpression ||
               use.kind == ArgumentKind::kVariableExpression) {
      report("runs a text as code",
             "Write one plain constant with `@name` for each variable, or use the columns "
             "directly, as in df[df[\"a\"] > limit].");
    }
  }
}

}  // namespace snipgate
