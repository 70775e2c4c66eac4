#include "rules/capabilities/needs.h"

#include "base/contains.h"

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
std::vector<Capability> needs_of(const Policy& policy, const Entry& entry, Usage usage) {
  std::vector<Capability> needs = policy.lacks(entry) ? entry.needs : std::vector<Capability>();
  for (const ArgumentRule& rule : entry.arguments) {
    if (usage == Usage::kImported && rule.position == 0U && rule.needs.empty()) {
      const std::vector<Capability> more = needs_of(rule);
      needs.insert(needs.end(), more.begin(), more.end());
    }
  }
  return needs;
}

// A dynamic policy's waiver also covers raw memory that an entry's arguments need.
std::optional<Capability> lacked_by(const Policy& policy, const ArgumentUse& use) {
  std::vector<Capability> needs = needs_of(*use.rule);
  if (policy.dynamic && contains(use.entry->waived_by, "language.dynamic")) {
    std::erase(needs, Capability::kRawMemory);
  }
  return policy.lacks(needs);
}

bool is_for_files(std::optional<Capability> capability) {
  return capability == Capability::kReadFile || capability == Capability::kWriteFile;
}

}  // namespace

std::vector<UnmetNeed> unmet_needs(const RuleContext& context) {
  const Policy& policy = context.policy();
  std::vector<UnmetNeed> unmet;
  const auto mention = [&](Span span, const Label& name, const std::string& path,
                           const Entries& entries, Usage usage) {
    for (const Entry* entry : entries) {
      if (const std::optional<Capability> missing = policy.lacks(needs_of(policy, *entry, usage))) {
        const Label advice = policy.instead_of(path);
        unmet.push_back(
            {span, {"`{}`", name}, *missing, advice.empty() ? entry->hint : advice, name});
        return;
      }
    }
  };
  for (const SymbolUse& use : context.facts().symbols) {
    if (use.named && !use.declares && !use.symbol->waived) {
      mention(use.span, use.symbol->label, use.symbol->path, use.symbol->entries, use.usage);
    }
  }
  for (const AttributeUse& use : context.facts().attributes) {
    if (!use.entries.empty() && !policy.waives_attribute(use.name)) {
      mention(use.span, use.label(), "*." + use.name, use.entries, use.usage);
    }
  }
  for (const ArgumentUse& use : context.facts().arguments) {
    // Allowing a member does not allow the options that make it do something else.
    const bool option = use.kind == ArgumentKind::kAbsent || use.kind == ArgumentKind::kChoice;
    const bool judged = use.rule != nullptr && (!use.waived || option);
    const auto missing = judged ? lacked_by(policy, use) : std::nullopt;
    // A callee that may not touch files at all has been reported where it is named.
    const bool repeats = is_for_files(missing) && !use.waived &&
                         use.entry->class_use == ClassUse::kNone &&
                         is_for_files(policy.lacks(*use.entry));
    if (missing && !repeats) {
      unmet.push_back({use.span,
                       !use.rule->needs.empty() ? Message("With this argument, `{}`", use.callee)
                                                : Message("`{}`", use.callee),
                       *missing, use.entry->hint, use.callee});
    }
  }
  return unmet;
}

Message instead_of_reading(const Policy& policy) {
  return policy.grants(Capability::kReadFile)
             ? Message(
                   "Use the supplied files and variables. If the data is not there, say that it "
                   "is missing; do not make it up.")
             : Message(
                   "Use the supplied variables. If the data is not there, say that it is "
                   "missing; do not make it up.");
}

Message how_to_return(const Policy& policy) {
  if (policy.df != ResultUse::kIgnored) {
    return "Assign the table to `df`; it is returned for you.";
  }
  if (policy.result_value != ResultUse::kIgnored) {
    return "Assign the values to `result`; it is returned for you.";
  }
  return policy.output_characters > 0 ? Message("Print the values.")
                                      : Message("Keep the values in a variable.");
}

}  // namespace snipgate
