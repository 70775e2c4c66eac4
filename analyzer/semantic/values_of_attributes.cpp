// What attributes hold.
#include "analyzer/semantic/added_libraries.h"
#include "analyzer/semantic/values.h"

namespace snipgate {

ValueSet Values::of_attribute(NodeId id) {
  const std::string_view name = tree_[id].text;
  const bool replaced = analysis_.shadowed.contains(name);
  ValueSet values;
  for (const Value& owner : of(tree_[id].first_child)) {
    const bool added_method = is_added(owner) && tree_[id].role == Role::kFunction;
    if (replaced && owner.kind != ValueKind::kInstance && !added_method) {
      store_.add(values, Value());
    }
    if (owner.kind == ValueKind::kLibrary && owner.symbol->kind != SymbolKind::kNested &&
        !name.starts_with('_')) {
      store_.add(values, {.kind = ValueKind::kLibrary,
                          .symbol = &analysis_.symbols.member(*owner.symbol, name)});
      continue;
    }
    if (is_added(owner)) {
      store_.add(values, of_added(name));
      continue;
    }
    if (owner.kind == ValueKind::kInstance && stores_.contains(name) &&
        !analysis_.families.class_variables.contains(name)) {
      store_.add(values, of_field(name));
      continue;
    }
    const std::string_view relative =
        assumed_type_of(analysis_.policy.catalog->attribute_entries(name));
    if (!relative.empty() && !analysis_.policy.catalog->is_method(name)) {
      store_.add(values, assumed(relative));
      continue;
    }
    const Returns made_by =
        owner.kind == ValueKind::kObject ? returns_of(owner.symbol->entries) : Returns::kUnknown;
    // On other objects a method's name may be a column or a field, and so hold text.
    const bool closed = owner.kind == ValueKind::kText || owner.kind == ValueKind::kContainer ||
                        made_by == Returns::kObject;
    const bool method = closed && analysis_.policy.catalog->is_method(name);
    store_.add(values, only(method ? ValueKind::kCallable : ValueKind::kUnknown));
  }
  return values;
}

// A library can set a field too, so the type of its objects is only assumed.
ValueSet Values::of_field(std::string_view name) {
  ValueSet values;
  for (const NodeId target : stores_.at(name)) {
    const bool plain =
        analysis_.budget.spend() && tree_[tree_[target].parent].kind != Kind::kAugAssign;
    for (const Value& value : plain ? of_target(target) : only(ValueKind::kUnknown)) {
      const bool object = value.kind == ValueKind::kObject || value.kind == ValueKind::kAssumed;
      if (value.kind == ValueKind::kText || value.kind == ValueKind::kFragment) {
        store_.add(values, Value{.kind = ValueKind::kFragment, .text = value.text});
      }
      if (is_added(value)) {
        store_.add(values, Value{.kind = ValueKind::kAdded});
      } else if (value.kind != ValueKind::kNone) {
        store_.add(values,
                   object ? Value{.kind = ValueKind::kAssumed, .symbol = value.symbol} : Value());
      }
    }
  }
  return values.empty() ? only(ValueKind::kUnknown) : values;
}

Value Values::assumed(std::string_view path) {
  return path.empty()
             ? Value()
             : Value{.kind = ValueKind::kAssumed, .symbol = &analysis_.symbols.module(path)};
}

}  // namespace snipgate
