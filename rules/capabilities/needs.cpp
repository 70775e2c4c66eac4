#include "rules/capabilities/needs.h"

namespace snipgate {
namespace {

// What an argument needs if it does not meet its rule.
std::vector<Capability> needs_of(const ArgumentRule& rule) {
  if (rule.kind == ArgumentKind::kReadPath || rule.kind == ArgumentKind::kWritePath) {
    return {rule.kind == ArgumentKind::kReadPath ? Capability::kReadFile : Capability::kWriteFile};
  }
  return rule.needs;
}

// A function that takes a path is imported in order to give it one.
std::vector<Capability> needs_of(const Entry& entry, Usage usage) {
  std::vector<Capability> needs = entry.needs;
  for (const ArgumentRule& rule : entry.arguments) {
    if (usage == Usage::kImported && rule.position == 0U && rule.kind != ArgumentKind::kAbsent) {
      const std::vector<Capability> more = needs_of(rule);
      needs.insert(needs.end(), more.begin(), more.end());
    }
  }
  return needs;
}

}  // namespace

std::vector<UnmetNeed> unmet_needs(const RuleContext& context) {
  const Policy& policy = context.policy();
  std::vector<UnmetNeed> unmet;
  const auto mention = [&](Span span, const Label& name, const Entries& entries, Usage usage) {
    for (const Entry* entry : entries) {
      if (const std::optional<Capability> missing = policy.lacks(needs_of(*entry, usage))) {
        unmet.push_back({span, {"`{}`", name}, *missing, entry->hint});
        return;
      }
    }
  };
  for (const SymbolUse& use : context.facts().symbols) {
    if (use.named && !use.declares && !use.symbol->waived) {
      mention(use.span, use.symbol->label, use.symbol->entries, use.usage);
    }
  }
  for (const AttributeUse& use : context.facts().attributes) {
    if (!policy.waives_attribute(use.name)) {
      mention(use.span, use.label(), use.entries, use.usage);
    }
  }
  for (const ArgumentUse& use : context.facts().arguments) {
    // Allowing a member does not allow the options that make it do something else.
    const bool judged = use.rule != nullptr && (!use.waived || use.kind == ArgumentKind::kAbsent);
    if (const auto missing = judged ? policy.lacks(needs_of(*use.rule)) : std::nullopt) {
      unmet.push_back({use.span,
                       use.kind == ArgumentKind::kAbsent
                           ? Sentence("With this argument, `{}`", use.callee)
                           : Sentence("`{}`", use.callee),
                       *missing, use.entry->hint});
    }
  }
  return unmet;
}

}  // namespace snipgate
