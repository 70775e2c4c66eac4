#include "rules/finders.h"

namespace snipgate {

// Some arguments choose an engine, an option or the attributes to copy.
void find_unsafe_arguments(const RuleContext& context) {
  for (const ArgumentUse& use : context.facts().arguments) {
    const auto report = [&](const Message& message, const Message& hint) {
      context.about(use.callee).report(use.span, message, hint.overridden_by(use.entry->hint));
    };
    // A rule with `needs` is for the rules on capabilities to report.
    if (use.rule != nullptr && !use.rule->needs.empty()) {
      continue;
    }
    if (use.kind == ArgumentKind::kChoice) {
      report({"This is not one of the values that `{}` may be given here.", use.callee},
             "Leave the argument out, or write one of its usual values as a constant.");
    } else if (use.kind == ArgumentKind::kSettings || use.kind == ArgumentKind::kSettingsGroup) {
      report({"This is not a setting that `{}` may be given here, or is not known in advance.",
              use.callee},
             "Write each key as a constant, and leave out those that name a backend, a program or "
             "a file.");
    } else if (use.kind == ArgumentKind::kKeywordNames) {
      report({"This is not a keyword that `{}` may be given here, or is not known in advance.",
              use.callee},
             "Write each of its documented keywords in the call.");
    } else if (use.kind == ArgumentKind::kWrapped) {
      report({"`{}` may only be used as a decorator, directly above a `def`.", use.callee},
             "Write it there, or leave it out.");
    } else if (use.kind == ArgumentKind::kDiscarded) {
      report({"The result of `{}` may not be kept.", use.callee},
             "Call it as a statement, or in a `with` without `as`.");
    } else if (use.kind == ArgumentKind::kContainer || use.kind == ArgumentKind::kBytes) {
      report({"This is not known to be of the type that `{}` may be given here.", use.callee},
             "Write the value out in the call.");
    } else if (use.kind == ArgumentKind::kAbsent) {
      report({"`{}` may not be given this argument.", use.callee}, "Leave the argument out.");
    }
  }
}

}  // namespace snipgate
