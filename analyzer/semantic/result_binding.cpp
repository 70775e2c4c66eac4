#include "analyzer/semantic/result_binding.h"

namespace snipgate {
namespace {

// Through `global`, a function assigns to the module too, provided that something calls it.
bool may_run(const AnalysisState& analysis, NodeId node) {
  const Scope& scope = analysis.scopes.scope_of(node);
  return scope.kind != ScopeKind::kFunction || analysis.tree[scope.node].kind == Kind::kLambda ||
         !analysis.scopes.variable(analysis.scopes.bound_by(scope.node)).uses.empty();
}

Span last_statement(const Tree& tree) {
  Span span;
  for (const NodeId statement : tree.children(tree.root())) {
    span = tree[statement].span;
  }
  return span;
}

}  // namespace

ResultBinding find_result_binding(const AnalysisState& analysis, std::string_view name) {
  const Tree& tree = analysis.tree;
  ResultBinding result{ResultState::kAbsent, last_statement(tree)};
  analysis.scopes.for_each_binding(analysis.scopes.final_reference(name), [&](BindingId id) {
    const Binding& binding = analysis.scopes.bindings()[id];
    if (binding.kind == BindingKind::kDelete) {
      result = {ResultState::kDeleted, tree[binding.node].span};
    } else if (result.state != ResultState::kDeleted &&
               (binding.kind == BindingKind::kInput || binding.kind == BindingKind::kProvided ||
                ((binding.kind == BindingKind::kTarget || binding.kind == BindingKind::kWalrus) &&
                 may_run(analysis, binding.node)))) {
      result.state = ResultState::kAssigned;
    }
  });
  for (NodeId id = 0; id < tree.size() && result.state == ResultState::kAbsent; ++id) {
    if (tree[id].kind == Kind::kName && tree[id].text == name &&
        tree[id].context == Context::kStore) {
      const bool annotated = analysis.scopes.bound_by(id) == kNoVariable;
      if (annotated || analysis.scopes.scope_of(id).kind != ScopeKind::kModule) {
        result = {annotated ? ResultState::kOnlyAnnotated : ResultState::kOnlyLocal, tree[id].span};
      }
    }
  }
  return result;
}

}  // namespace snipgate
