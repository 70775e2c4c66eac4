#include "analyzer/semantic/methods.h"

#include "analyzer/semantic/call_site.h"
#include "base/contains.h"

namespace snipgate {
namespace {

constexpr std::size_t kMostAccessors = 2;
constexpr std::size_t kBindingsPerStep = 4;

// The node of the one binding that reaches a kName, or kNoNode.
NodeId sole_binding(const AnalysisState& analysis, NodeId name) {
  if (analysis.tree[name].kind != Kind::kName || analysis.tree[name].context != Context::kLoad ||
      analysis.scopes.count_bindings(analysis.scopes.reference(name)) != 1) {
    return kNoNode;
  }
  NodeId node = kNoNode;
  analysis.scopes.for_each_binding(analysis.scopes.reference(name), [&](BindingId id) {
    node = analysis.scopes.bindings()[id].node;
  });
  return node;
}

// `@size.setter`, where `size` is a property that stands above it, or an accessor of one.
bool is_accessor(AnalysisState& analysis, NodeId decorator, bool follow = true) {
  const Tree& tree = analysis.tree;
  const Node& node = tree[decorator];
  if (node.kind != Kind::kAttribute || (node.text != "setter" && node.text != "deleter")) {
    return false;
  }
  const NodeId name = node.first_child;
  if (tree[name].kind != Kind::kName ||
      analysis.scopes.count_bindings(analysis.scopes.reference(name)) > kMostAccessors) {
    return false;
  }
  bool found = false;
  bool properties = analysis.symbols.meaning(name).symbols.empty();
  analysis.scopes.for_each_binding(analysis.scopes.reference(name), [&](BindingId id) {
    const NodeId earlier = analysis.scopes.bindings()[id].node;
    const bool above = earlier != kNoNode && tree[earlier].kind == Kind::kFunctionDef &&
                       tree[earlier].parent == tree[node.parent].parent &&
                       tree[earlier].span.end <= node.span.begin && analysis.budget.spend();
    const NodeId outermost = above ? tree.child(earlier, Role::kDecorator) : kNoNode;
    properties = properties && outermost != kNoNode &&
                 (is_builtin(analysis, outermost, "property") ||
                  (follow && is_accessor(analysis, outermost, false)));
    found = true;
  });
  return found && properties;
}

}  // namespace

bool is_builtin(AnalysisState& analysis, NodeId node, std::string_view name) {
  return analysis.tree[node].kind == Kind::kName &&
         analysis.symbols.is_surely(node, [name](const Symbol& symbol) {
           return symbol.builtin && symbol.label.text() == name;
         });
}

bool is_decorator_for(AnalysisState& analysis, NodeId decorator, ClassUse use) {
  const Node& node = analysis.tree[decorator];
  return analysis.symbols.is_surely(
      node.kind == Kind::kCall ? node.first_child : decorator,
      [use](const Symbol& symbol) { return has_class_use(symbol.entries, use); });
}

Receiver receiver_of(AnalysisState& analysis, NodeId function) {
  const Tree& tree = analysis.tree;
  const NodeId definition = tree[function].parent;
  if (tree[function].kind != Kind::kFunctionDef || tree[definition].kind != Kind::kClassDef) {
    return {};
  }
  Receives kind = Receives::kInstance;
  for (NodeId decorator = tree[function].first_child; tree[decorator].role == Role::kDecorator;
       decorator = tree[decorator].next_sibling) {
    if (!analysis.budget.spend()) {
      return {};
    }
    if (is_builtin(analysis, decorator, "classmethod")) {
      kind = Receives::kClass;
    } else if (!is_builtin(analysis, decorator, "property") && !is_accessor(analysis, decorator) &&
               !is_decorator_for(analysis, decorator, ClassUse::kMethod)) {
      return {};
    }
  }
  return {kind, definition};
}

Receiver receiver_named(AnalysisState& analysis, NodeId name) {
  const Tree& tree = analysis.tree;
  const NodeId parameter = sole_binding(analysis, name);
  if (parameter == kNoNode || tree[parameter].kind != Kind::kParameter ||
      tree.child(tree[parameter].parent, Role::kParameter) != parameter ||
      (tree[parameter].parameter != ParameterKind::kPlain &&
       tree[parameter].parameter != ParameterKind::kPositionalOnly)) {
    return {};
  }
  return receiver_of(analysis, tree[parameter].parent);
}

NodeId class_of_super(AnalysisState& analysis, NodeId call) {
  const Tree& tree = analysis.tree;
  if (tree[call].kind != Kind::kCall || !is_builtin(analysis, tree[call].first_child, "super")) {
    return kNoNode;
  }
  // Each argument may ask, so a long list of them is not read.
  std::size_t parts = 0;
  for (NodeId part = tree[call].first_child; part != kNoNode; part = tree[part].next_sibling) {
    if (++parts > 3) {
      return kNoNode;
    }
  }
  const CallSite site(tree, call);
  Receiver receiver;
  if (site.only_positional() && site.positional.empty()) {
    const NodeId function = analysis.scopes.scope_of(call).node;
    receiver = function == tree.root() ? Receiver() : receiver_of(analysis, function);
  } else if (site.only_positional() && site.positional.size() == 2) {
    receiver = receiver_named(analysis, site.positional[1]);
    receiver = contains(classes_named(analysis, site.positional[0]), receiver.definition)
                   ? receiver
                   : Receiver();
  }
  return receiver.kind == Receives::kInstance ? receiver.definition : kNoNode;
}

std::vector<NodeId> classes_named(const AnalysisState& analysis, NodeId name) {
  const Tree& tree = analysis.tree;
  const Scopes& scopes = analysis.scopes;
  if (tree[name].kind != Kind::kName || tree[name].context != Context::kLoad ||
      (!scopes.has_cells() && scopes.count_bindings(scopes.reference(name)) != 1)) {
    return {};
  }
  if (scopes.has_cells() &&
      !analysis.budget.spend(scopes.count_bindings(scopes.reference(name)) / kBindingsPerStep)) {
    return {};
  }
  std::vector<NodeId> classes;
  bool only_classes = true;
  scopes.for_each_binding(scopes.reference(name), [&](BindingId id) {
    const NodeId node = scopes.bindings()[id].node;
    only_classes = only_classes && node != kNoNode && tree[node].kind == Kind::kClassDef &&
                   (classes.empty() || scopes.cell_of(classes.back()) < scopes.cell_of(node));
    only_classes ? classes.push_back(node) : void();
  });
  // Where the statement has not run, the name may still mean a builtin.
  return only_classes && analysis.symbols.meaning(name).symbols.empty() ? classes
                                                                        : std::vector<NodeId>();
}

NodeId class_named(const AnalysisState& analysis, NodeId name) {
  const std::vector<NodeId> classes = classes_named(analysis, name);
  return classes.empty() ? kNoNode : classes.front();
}

}  // namespace snipgate
