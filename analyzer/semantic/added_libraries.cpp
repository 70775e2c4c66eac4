#include "analyzer/semantic/added_libraries.h"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/semantic/values.h"

namespace snipgate {
namespace {

// The name `x` in `x.a(b)[c] & d`, if that is an added library's value whenever `x` is. Otherwise
// kNoNode.
NodeId start_of_chain(const AnalysisState& analysis, NodeId node) {
  const Tree& tree = analysis.tree;
  for (; node != kNoNode && tree[node].kind != Kind::kName; node = tree[node].first_child) {
    const Kind kind = tree[node].kind;
    const bool keeps = kind == Kind::kAttribute
                           ? tree[node].role == Role::kFunction &&
                                 !leads_back(*analysis.policy.catalog, tree[node].text)
                           : kind == Kind::kCall || kind == Kind::kSubscript ||
                                 (kind == Kind::kBinOp && tree[node].op != Op::kAdd);
    if (!keeps) {
      return kNoNode;
    }
  }
  return node;
}

}  // namespace

const Entries& entries_on_added(const Catalog& catalog, std::string_view name) {
  return catalog.member_entries(path_to("*", name));
}

bool leads_back(const Catalog& catalog, std::string_view name) {
  return !assumed_type_of(entries_on_added(catalog, name)).empty();
}

bool is_added(const Value& value) {
  return value.kind == ValueKind::kAdded || (value.symbol != nullptr && value.symbol->added);
}

bool Values::comes_from_added(NodeId expression) {
  const auto has_added_bases = [this](const Value& value) {
    if (value.kind != ValueKind::kInstance) {
      return false;
    }
    const std::vector<const Symbol*>& bases = analysis_.families.of(value.node).bases;
    return !bases.empty() && std::ranges::all_of(bases, &Symbol::added);
  };
  return analysis_.symbols.has_added() && std::ranges::all_of(of(expression), [&](const Value& it) {
           return is_added(it) || it.kind == ValueKind::kNone || has_added_bases(it);
         });
}

// The same, and it has such a value.
bool Values::gives_added(NodeId expression) {
  return comes_from_added(expression) && std::ranges::any_of(of(expression), is_added);
}

Value Values::of_added(std::string_view attribute) const {
  return leads_back(*analysis_.policy.catalog, attribute) ? Value()
                                                          : Value{.kind = ValueKind::kAdded};
}

// `x = x.sort()` in a loop is a cycle, and so unknown. It is enough that every other binding that
// leads there is an added library's.
bool Values::stays_added(const Reference& start) {
  const Scopes& scopes = analysis_.scopes;
  std::vector<Reference> pending = {start};
  std::unordered_set<BindingId> seen;
  bool stays = true;
  while (stays && !pending.empty()) {
    const Reference reference = pending.back();
    pending.pop_back();
    scopes.for_each_binding(reference, [&](BindingId id) {
      stays = stays && analysis_.budget.spend();
      if (!stays || !seen.insert(id).second) {
        return;
      }
      const Binding& binding = scopes.bindings()[id];
      const NodeId name = start_of_chain(analysis_, assigned_value(tree_, binding));
      if (name != kNoNode && scopes.reference(name).variable == binding.variable &&
          analysis_.symbols.meaning(name).symbols.empty()) {
        pending.push_back(scopes.reference(name));
      } else {
        stays = std::ranges::all_of(of_binding(binding), is_added);
      }
    });
  }
  return stays;
}

}  // namespace snipgate
