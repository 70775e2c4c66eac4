#include "analyzer/semantic/stores.h"

#include "analyzer/semantic/usage.h"

namespace snipgate {
namespace {

bool is_data_member(const Value& value) {
  return value.kind == ValueKind::kLibrary &&
         (value.symbol->kind == SymbolKind::kValue || value.symbol->kind == SymbolKind::kNested);
}

// `best = np.inf` often stands first in a variable that later holds the snippet's own object, so a
// library's constant counts only where nothing else is possible.
bool may_be_library_object(const ValueSet& values) {
  return std::ranges::any_of(values, [](const Value& value) {
    return value.kind == ValueKind::kLibrary && !is_data_member(value) && !value.symbol->builtin &&
           value.symbol->kind != SymbolKind::kUnlisted;
  });
}

// Nothing can be stored into None, so it is no other possibility.
template <typename Test>
bool must_be_unless_none(const ValueSet& values, const Test& test) {
  return std::ranges::any_of(values, test) &&
         std::ranges::all_of(values, [&test](const Value& value) {
           return value.kind == ValueKind::kNone || test(value);
         });
}

bool is_of_a_library(const Value& value) { return value.kind == ValueKind::kLibrary; }

}  // namespace

bool is_library_value(Values& values, NodeId node) {
  return must_be_unless_none(values.of(node), is_data_member);
}

// The tables do not tell a dict from a number, but only a container takes another as its operand.
bool changes_library_in_place(Model& model, Values& values, NodeId name) {
  const NodeId statement = model.tree[name].parent;
  if (!may_be(values.of(model.tree.child(statement, Role::kValue)), ValueKind::kContainer)) {
    return false;
  }
  const Meaning& named = model.symbols.meaning(name);
  const ValueSet before = values.before(name);
  // `+=` is also for a list of the snippet's, in a variable that started as `np.nan`.
  return std::ranges::any_of(before, is_data_member) &&
         (model.tree[statement].op != Op::kAdd || !named.other ||
          must_be_unless_none(before, is_data_member));
}

bool may_be_changing_function(Values& values, NodeId function) {
  const ValueSet& possible = values.of(function);
  return std::ranges::any_of(possible, [](const Value& value) {
    return value.kind == ValueKind::kLibrary && any_has(value.symbol->entries, &Entry::changes);
  });
}

bool stores_to_library(Model& model, Values& values, NodeId target) {
  const Tree& tree = model.tree;
  const NodeId owner = tree[target].first_child;
  for (NodeId part = owner;; part = tree[part].first_child) {
    const ValueSet& possible = values.of(part);
    if (may_be_library_object(possible) || must_be_unless_none(possible, is_of_a_library)) {
      return true;
    }
    if (tree[part].kind != Kind::kAttribute && tree[part].kind != Kind::kSubscript) {
      break;
    }
  }
  // A class can arrive by ways that we do not follow. What matters then is to keep its methods.
  // Where a subclass may override them anyway, only a class that the snippet names counts.
  return tree[target].kind == Kind::kAttribute &&
         model.policy.catalog->is_method(tree[target].text) &&
         may_be(values.of(owner), ValueKind::kUnknown) &&
         (!model.policy.classes || uses_class_as_value(model));
}

}  // namespace snipgate
