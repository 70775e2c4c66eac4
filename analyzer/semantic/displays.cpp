#include "analyzer/semantic/displays.h"

#include "analyzer/semantic/methods.h"

namespace snipgate {

std::vector<NodeId> displays_in(AnalysisState& analysis, NodeId name) {
  if (analysis.tree[name].kind != Kind::kName || !analysis.symbols.meaning(name).symbols.empty()) {
    return {};
  }
  std::vector<NodeId> displays;
  bool plain = true;
  analysis.scopes.for_each_binding(analysis.scopes.reference(name), [&](BindingId id) {
    displays.push_back(assigned_value(analysis.tree, analysis.scopes.bindings()[id]));
    const Kind kind =
        displays.back() != kNoNode ? analysis.tree[displays.back()].kind : Kind::kNone;
    plain = plain && analysis.budget.spend() &&
            (kind == Kind::kDict || kind == Kind::kDictComp || kind == Kind::kList ||
             kind == Kind::kListComp);
  });
  return plain ? displays : std::vector<NodeId>();
}

bool makes_a_list(AnalysisState& analysis, NodeId origin) {
  const Node& node = analysis.tree[origin];
  if (node.kind == Kind::kCall) {
    return is_builtin(analysis, node.first_child, "list") ||
           is_builtin(analysis, node.first_child, "sorted");
  }
  return node.kind == Kind::kList || node.kind == Kind::kListComp ||
         node.kind == Kind::kSubscript || (node.kind == Kind::kBinOp && node.op == Op::kAdd);
}

bool is_builtin_operand(AnalysisState& analysis, NodeId node) {
  switch (analysis.tree[node].kind) {
    case Kind::kInteger:
    case Kind::kFloat:
    case Kind::kString:
    case Kind::kList:
    case Kind::kListComp:
    case Kind::kTuple:
    case Kind::kDict:
    case Kind::kDictComp:
      return true;
    case Kind::kBinOp:
      return analysis.budget.spend() &&
             is_builtin_operand(analysis, analysis.tree[node].first_child) &&
             is_builtin_operand(analysis, analysis.tree.child(node, Role::kRight));
    case Kind::kCall:
      return makes_a_list(analysis, node) ||
             is_builtin(analysis, analysis.tree[node].first_child, "len");
    default:
      return !displays_in(analysis, node).empty();
  }
}

}  // namespace snipgate
