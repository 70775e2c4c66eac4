#include "analyzer/semantic/shadowed_names.h"

#include "analyzer/source/text.h"

namespace snipgate {
namespace {

constexpr std::size_t kNodesPerStep = 16;

bool has_trusted_entries(const Entries& entries) {
  return must_be_called(entries) || returns_of(entries) == Returns::kGrouped ||
         any_has(entries, &Entry::inspects);
}

// A method such as `fit` behaves as the tables say if it returns its own object.
bool returns_another_object(const Tree& tree, NodeId statement, NodeId function) {
  const NodeId value = tree[statement].first_child;
  const NodeId first = tree.child(function, Role::kParameter);
  if (value == kNoNode) {
    return false;
  }
  const Node& callee = tree[tree[value].kind == Kind::kCall ? tree[value].first_child : value];
  const bool passes_on = callee.kind == Kind::kAttribute && callee.text == tree[function].text;
  return !passes_on && (first == kNoNode || tree[value].kind != Kind::kName ||
                        tree[value].text != tree[first].text);
}

}  // namespace

bool trusts_a_method(const AnalysisState& analysis, std::optional<std::string_view> name) {
  const auto is_trusted = [&analysis](std::string_view method) {
    const Entries& entries = analysis.policy.catalog->attribute_entries(method);
    return !analysis.shadowed.contains(method) &&
           (has_trusted_entries(entries) || returns_of(entries) == Returns::kElement);
  };
  if (name && !is_trusted(*name)) {
    return false;
  }
  const Tree& tree = analysis.tree;
  if (!analysis.budget.spend(tree.size() / kNodesPerStep)) {
    return true;
  }
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (tree[id].kind == Kind::kAttribute && tree[id].role == Role::kFunction &&
        analysis.is_live(id) && name.value_or(tree[id].text) == tree[id].text &&
        is_trusted(tree[id].text)) {
      return true;
    }
  }
  return false;
}

std::unordered_set<std::string_view> shadowed_names(const Tree& tree, const Scopes& scopes,
                                                    const Catalog& catalog) {
  std::unordered_set<std::string_view> names;
  for (NodeId id = 0; id < tree.size(); ++id) {
    const Node& node = tree[id];
    if (node.kind == Kind::kAttribute && node.context == Context::kStore) {
      names.insert(node.text);
    } else if (node.kind == Kind::kReturn) {
      const NodeId function = scopes.scope_of(id).node;
      if (scopes.in_class_body(scopes.bound_by(function)) &&
          !assumed_type_of(catalog.attribute_entries(tree[function].text)).empty() &&
          returns_another_object(tree, id, function)) {
        names.insert(tree[function].text);
      }
    } else if (node.kind == Kind::kKeyword ||
               (node.kind == Kind::kString && tree[node.parent].kind != Kind::kExpression)) {
      for (std::string_view rest = node.text; !rest.empty();) {
        const std::string_view word = take_field(rest, " ,");
        const Entries& entries = catalog.attribute_entries(word);
        if (has_trusted_entries(entries) ||
            (!assumed_type_of(entries).empty() && !catalog.is_method(word))) {
          names.insert(word);
        }
      }
    }
  }
  for (const Binding& binding : scopes.bindings()) {
    if (!scopes.in_class_body(binding.variable)) {
      continue;
    }
    const std::string_view name = scopes.variable(binding.variable).name;
    const Entries& entries = catalog.attribute_entries(name);
    if (has_trusted_entries(entries) ||
        (!assumed_type_of(entries).empty() && binding.kind != BindingKind::kDefinition)) {
      names.insert(name);
    }
  }
  return names;
}

}  // namespace snipgate
