#include "analyzer/semantic/stores.h"

#include "analyzer/semantic/added_libraries.h"
#include "analyzer/semantic/usage.h"

namespace snipgate {
namespace {

bool is_data_member(const Value& value) {
  return value.kind == ValueKind::kLibrary && !is_added(value) &&
         (value.symbol->kind == SymbolKind::kValue || value.symbol->kind == SymbolKind::kNested);
}

bool is_library_container(const Value& value) {
  return is_data_member(value) && value.symbol->changeable;
}

// `best = np.inf` often stands first in a variable that later holds the snippet's own object, so a
// library's constant counts only where nothing else is possible.
bool may_be_library_object(const ValueSet& values) {
  return std::ranges::any_of(values, [](const Value& value) {
    return is_library_container(value) ||
           (value.kind == ValueKind::kLibrary && !is_data_member(value) && !value.symbol->builtin &&
            value.symbol->kind != SymbolKind::kUnlisted);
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

// Such libraries are set up by assignment, and no table relies on what they hold. But a function
// that a table lists must stay what it is, and their classes may be those of a built-in table.
bool sets_up_added_library(AnalysisState& analysis, Values& values, NodeId target) {
  const Node& node = analysis.tree[target];
  if (!values.comes_from_added(node.first_child)) {
    return false;
  }
  const auto keeps_its_table = [&](const Value& owner) {
    if (owner.kind != ValueKind::kLibrary) {
      return true;
    }
    const Symbol& replaced = analysis.symbols.member(*owner.symbol, node.text);
    return replaced.entries.empty() && !replaced.waived &&
           owner.symbol->kind != SymbolKind::kClass && replaced.kind != SymbolKind::kClass &&
           replaced.kind != SymbolKind::kFunction && replaced.kind != SymbolKind::kModule &&
           replaced.kind != SymbolKind::kUnlisted;
  };
  return node.kind != Kind::kAttribute ||
         (!must_be_called(analysis.policy.catalog->attribute_entries(node.text)) &&
          std::ranges::all_of(values.of(node.first_child), keeps_its_table));
}

}  // namespace

bool is_library_value(AnalysisState& analysis, Values& values, NodeId node) {
  // A failed cell that would have rebound a module's name does not hide the module.
  const bool by_path = analysis.scopes.has_cells() && analysis.tree[node].kind == Kind::kAttribute;
  return std::ranges::any_of(values.of(node), is_library_container) ||
         must_be_unless_none(values.of(node), is_data_member) ||
         must_be_unless_none(values.if_completed(node), is_data_member) ||
         (by_path &&
          std::ranges::any_of(analysis.symbols.meaning(node).symbols, [](const Symbol* it) {
            return it->kind == SymbolKind::kValue && !it->added;
          }));
}

// Of a class's attributes the tables do not say which are containers, but only a container takes
// another as its operand.
bool changes_library_in_place(AnalysisState& analysis, Values& values, NodeId name) {
  const NodeId statement = analysis.tree[name].parent;
  const ValueSet before = values.before(name);
  if (std::ranges::any_of(before, is_library_container)) {
    return true;
  }
  if (!may_be(values.of(analysis.tree.child(statement, Role::kValue)), ValueKind::kContainer)) {
    return false;
  }
  const Meaning& named = analysis.symbols.meaning(name);
  // `+=` is also for a list of the snippet's, in a variable that started as `np.nan`.
  return std::ranges::any_of(before, is_data_member) &&
         (analysis.tree[statement].op != Op::kAdd || !named.other ||
          must_be_unless_none(before, is_data_member) ||
          must_be_unless_none(values.if_completed(name), is_data_member));
}

bool may_be_changing_function(Values& values, NodeId function) {
  const ValueSet& possible = values.of(function);
  return std::ranges::any_of(possible, [](const Value& value) {
    return value.kind == ValueKind::kLibrary && any_has(value.symbol->entries, &Entry::changes);
  });
}

bool stores_to_library(AnalysisState& analysis, Values& values, NodeId target) {
  const Tree& tree = analysis.tree;
  const NodeId owner = tree[target].first_child;
  if (sets_up_added_library(analysis, values, target)) {
    return false;
  }
  for (NodeId part = owner;; part = tree[part].first_child) {
    const ValueSet& possible = values.of(part);
    if (may_be_library_object(possible) || must_be_unless_none(possible, is_of_a_library) ||
        must_be_unless_none(values.if_completed(part), is_of_a_library)) {
      return true;
    }
    if (tree[part].kind != Kind::kAttribute && tree[part].kind != Kind::kSubscript) {
      break;
    }
  }
  // An unknown value may be a library class, so an assignment to a method's name counts. If the
  // policy allows subclasses, it counts only when the snippet uses a library class as a value.
  return tree[target].kind == Kind::kAttribute &&
         analysis.policy.catalog->is_method(tree[target].text) &&
         (may_be(values.of(owner), ValueKind::kUnknown) ||
          may_be(values.of(owner), ValueKind::kAdded)) &&
         (!analysis.policy.classes || uses_class_as_value(analysis));
}

}  // namespace snipgate
