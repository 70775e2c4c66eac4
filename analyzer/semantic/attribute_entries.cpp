#include "analyzer/semantic/attribute_entries.h"

#include "analyzer/policy/dotted_path.h"
#include "analyzer/semantic/methods.h"
#include "analyzer/semantic/usage.h"

namespace snipgate {
namespace {

bool is_own_object(const Value& value) {
  return value.kind == ValueKind::kInstance || value.kind == ValueKind::kClass;
}

bool is_access(AnalysisState& analysis, NodeId attribute, Access access) {
  switch (access) {
    case Access::kRead:
      return analysis.tree[attribute].context == Context::kLoad;
    case Access::kDotted:
      return usage_of(analysis, attribute) == Usage::kPath;
    case Access::kInspected:
      return usage_of(analysis, attribute) == Usage::kInspected;
    case Access::kDispatched:
      return false;
    case Access::kSet:
      break;
  }
  return usage_of(analysis, attribute) == Usage::kStored;
}

bool may_hold_text(const ValueSet& values, Budget& budget) {
  return std::ranges::any_of(values, [&budget](const Value& value) {
    return !budget.spend() || value.kind == ValueKind::kText ||
           value.kind == ValueKind::kFragment ||
           (value.contents != nullptr &&
            std::ranges::any_of(value.contents->items, [&budget](const ValueSet& item) {
              return may_hold_text(item, budget);
            }));
  });
}

// Whether the first argument is a string that acts as code if the receiver's assumed type is wrong.
bool passes_a_name(AnalysisState& analysis, Values& values, NodeId attribute) {
  const NodeId call = call_of(analysis.tree, attribute);
  if (call == kNoNode) {
    return false;
  }
  const CallSite site(analysis.tree, call);
  const NodeId first = !site.positional.empty() ? site.positional.front()
                       : !site.keywords.empty() ? analysis.tree[site.keywords.front()].first_child
                                                : kNoNode;
  return first != kNoNode && may_hold_text(values.of(first), analysis.budget);
}

bool names_a_base(AnalysisState& analysis, NodeId owner, NodeId definition) {
  const Meaning& meant = analysis.symbols.meaning(owner);
  for (const NodeId base : analysis.tree.children(definition, Role::kArgument)) {
    if (!analysis.budget.spend()) {
      return false;
    }
    const NodeId own = class_named(analysis, base);
    if (own != kNoNode ? own == class_named(analysis, owner)
                       : !meant.other && meant.symbols == analysis.symbols.meaning(base).symbols) {
      return true;
    }
  }
  return false;
}

// `super().__init__(...)`, or `Base.__init__(self, ...)`.
bool calls_inherited_method(AnalysisState& analysis, NodeId attribute) {
  const Node& node = analysis.tree[attribute];
  if (node.role != Role::kFunction) {
    return false;
  }
  const Receiver first =
      node.next_sibling != kNoNode ? receiver_named(analysis, node.next_sibling) : Receiver();
  return class_of_super(analysis, node.first_child) != kNoNode ||
         (first.kind == Receives::kInstance &&
          names_a_base(analysis, node.first_child, first.definition));
}

}  // namespace

bool are_exempt(AnalysisState& analysis, const ValueSet& owners, const Entry& entry) {
  const auto is_exempt = [&entry](const Symbol* symbol) {
    return any_covers(entry.not_on, symbol->path);
  };
  return !owners.empty() && std::ranges::all_of(owners, [&](const Value& owner) {
    if (is_own_object(owner)) {
      // Without a library's base, it has only what the snippet gave it.
      const std::vector<const Symbol*>& bases = analysis.families.of(owner.node).bases;
      return std::ranges::all_of(bases, is_exempt);
    }
    return owner.kind == ValueKind::kNone || (owner.symbol != nullptr && is_exempt(owner.symbol));
  });
}

Entries entries_for_attribute(AnalysisState& analysis, Values& values, NodeId attribute) {
  const Node& node = analysis.tree[attribute];
  Entries entries = analysis.policy.catalog->attribute_entries(node.text);
  std::erase_if(entries, [&](const Entry* entry) {
    if (std::ranges::any_of(entry->harmless_when, [&](Access access) {
          return is_access(analysis, attribute, access);
        })) {
      return true;
    }
    if (entry->frame || (entry->not_on.empty() && analysis.families.all.empty())) {
      return false;
    }
    const ValueSet& owners = values.of(node.first_child);
    return are_exempt(analysis, owners, *entry) &&
           !(may_be(owners, ValueKind::kAssumed) && passes_a_name(analysis, values, attribute));
  });
  return entries;
}

bool is_own_attribute(AnalysisState& analysis, Values& values, NodeId attribute) {
  const Node& node = analysis.tree[attribute];
  const bool special = node.text.starts_with("__") && node.text.ends_with("__");
  if (analysis.families.all.empty() ||
      (special && !analysis.policy.permits_special_method(node.text))) {
    return false;
  }
  if (special && calls_inherited_method(analysis, attribute)) {
    return true;
  }
  const ValueSet& owners = values.of(node.first_child);
  return !owners.empty() && (!special || node.role == Role::kFunction) &&
         std::ranges::all_of(owners, [&](const Value& owner) {
           return is_own_object(owner) && analysis.families.of(owner.node).is_plain() &&
                  analysis.families.of(owner.node).attributes.contains(node.text);
         });
}

}  // namespace snipgate
