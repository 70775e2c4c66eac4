#include <algorithm>

#include "rules/finders.h"

namespace snipgate {

namespace {

bool escapes_unchecked(Usage usage, const Entries& entries, const Policy& policy, bool waived) {
  // What lacks a capability is reported for that.
  return usage != Usage::kCalled && usage != Usage::kInspected && usage != Usage::kStored &&
         must_be_called(entries) && std::ranges::none_of(entries, [&](const Entry* entry) {
           return !waived && policy.lacks(*entry).has_value();
         });
}

}  // namespace

// A callable with argument rules is safe only where we see its arguments.
void find_unchecked_calls(const RuleContext& context) {
  const auto report = [&](Span span, const Label& name, Origin origin, const Message& hint) {
    context.about(name).report(
        span,
        origin == Origin::kString
            ? Message("This string names `{}`, whose arguments cannot be checked.", name)
            : Message("`{}` is not called here, so its arguments cannot be checked.", name),
        hint);
  };
  for (const SymbolUse& use : context.facts().symbols) {
    // An import is followed to its calls, and so are a dotted path and a library class's alias.
    const bool followed =
        use.usage == Usage::kImported ||
        (use.usage == Usage::kAliased && use.symbol->kind == SymbolKind::kClass &&
         !use.symbol->builtin) ||
        (use.usage == Usage::kPath && returns_of(use.symbol->entries) != Returns::kType);
    // The built-in entries for an added library only catch a constant path early.
    const bool advisory =
        use.symbol->added && std::ranges::all_of(use.symbol->entries, &Entry::built_in);
    if (!followed && !advisory &&
        escapes_unchecked(use.usage, use.symbol->entries, context.policy(), use.symbol->waived)) {
      report(use.span, use.symbol->label, use.origin,
             returns_of(use.symbol->entries) == Returns::kType
                 ? Message("For the name of a value's type, write `lambda x: type(x).__name__`.")
                 : Message("Call it directly, in a lambda if you need a function."));
    }
  }
  for (const AttributeUse& use : context.facts().attributes) {
    if (escapes_unchecked(use.usage, use.entries, context.policy(),
                          context.policy().waives_attribute(use.name))) {
      report(
          use.span, use.label(), use.origin,
          {"Call it directly, in a lambda if you need a function. For a column, write df[\"{}\"].",
           use.label()});
    }
  }
}

}  // namespace snipgate
