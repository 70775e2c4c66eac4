#include "analyzer/semantic/live_code.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "analyzer/semantic/call_site.h"
#include "analyzer/semantic/methods.h"

namespace snipgate {
namespace {

// A generator or a lambda that a builtin is done with when it returns.
bool is_used_up(AnalysisState& analysis, NodeId node) {
  const Tree& tree = analysis.tree;
  const Node& parent = tree[tree[node].parent];
  const NodeId call = parent.kind == Kind::kKeyword ? parent.parent : tree[node].parent;
  if (tree[call].kind != Kind::kCall || tree[node].role == Role::kFunction) {
    return false;
  }
  const NodeId function = tree[call].first_child;
  const auto calls = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(
        names, [&](std::string_view name) { return is_builtin(analysis, function, name); });
  };
  if (tree[node].kind == Kind::kLambda) {
    return parent.kind == Kind::kKeyword && parent.text == "key" && calls({"sorted", "min", "max"});
  }
  if (tree[function].next_sibling != node) {
    return false;
  }
  const bool joins = tree[function].kind == Kind::kAttribute && tree[function].text == "join" &&
                     tree[tree[function].first_child].kind == Kind::kString;
  if (joins || calls({"all", "any", "dict", "frozendict", "frozenset", "list", "next", "set",
                      "sorted", "sum", "tuple"})) {
    return true;
  }
  // Of several arguments, these return one.
  const CallSite site(tree, call);
  return site.positional.size() == 1 && !site.unpacks() && calls({"min", "max"});
}

// The node holds code that does not run where it stands. Since Python 3.14 an annotation does too.
bool defers(AnalysisState& analysis, NodeId id) {
  const Node& node = analysis.tree[id];
  if (node.kind == Kind::kLambda || node.kind == Kind::kGeneratorExp) {
    return node.role == Role::kAnnotation || !is_used_up(analysis, id);
  }
  return node.kind == Kind::kFunctionDef || node.kind == Kind::kTypeAlias ||
         node.kind == Kind::kTypeParam || node.role == Role::kAnnotation;
}

// Which children of such a node are deferred; Role::kRoot if it is as a whole.
Role deferred_part(const Node& node) {
  if (node.kind == Kind::kFunctionDef) {
    return Role::kBody;
  }
  return node.kind == Kind::kLambda && node.role != Role::kAnnotation ? Role::kValue : Role::kRoot;
}

// The innermost node that defers this one, or kNoNode.
NodeId deferring(AnalysisState& analysis, NodeId node) {
  const Tree& tree = analysis.tree;
  for (Role role = Role::kRoot; node != tree.root(); node = tree[node].parent) {
    const Role part = deferred_part(tree[node]);
    if ((part == Role::kRoot || part == role) && defers(analysis, node)) {
      return node;
    }
    role = tree[node].role;
  }
  return kNoNode;
}

// What binds the name in `def name` or `name = lambda`, or kNoNode.
NodeId function_target(const Tree& tree, NodeId function) {
  if (tree[function].kind == Kind::kFunctionDef) {
    return tree.child(function, Role::kDecorator) == kNoNode ? function : kNoNode;
  }
  const Node& statement = tree[tree[function].parent];
  const bool named = tree[function].kind == Kind::kLambda && statement.kind == Kind::kAssign &&
                     tree[statement.first_child].kind == Kind::kName &&
                     tree[statement.first_child].next_sibling == function;
  return named ? statement.first_child : kNoNode;
}

bool keeps_no_function(const Tree& tree, NodeId use) {
  return tree[use].role == Role::kFunction || tree[tree[use].parent].kind == Kind::kExpression;
}

// Whether its body has ended by the time that a call returns, and each call spells its name.
bool is_named_function(const AnalysisState& analysis, NodeId function) {
  const Tree& tree = analysis.tree;
  const Scopes& scopes = analysis.scopes;
  const NodeId target = function_target(tree, function);
  if (target == kNoNode || scopes.scope_of(target).kind != ScopeKind::kModule ||
      tree[function].is_async || analysis.generators.contains(function) ||
      analysis.exposed.contains(scopes.bound_by(target))) {
    return false;
  }
  return std::ranges::all_of(scopes.variable(scopes.bound_by(target)).uses, [&](NodeId use) {
    return keeps_no_function(tree, use) || !scopes.may_read(use, target);
  });
}

class LiveCodeFinder {
 public:
  LiveCodeFinder(AnalysisState& analysis, const Cells& cells)
      : analysis_(analysis), tree_(analysis.tree), scopes_(analysis.scopes), cells_(cells) {}

  LiveCode find() && {
    analysis_.live.assign(tree_.size(), false);
    pending_ = cells_.earlier.deferred;
    sort_named_functions();
    add(cells_.all.back().root);
    const std::vector<NodeId> last_cell = std::exchange(out_.nodes, {});
    add_pending();
    if (cells_.read_uncalled) {
      for (const NodeId function : in_place_) {
        if (scopes_.outlasts_last_cell(function_target(tree_, function))) {
          pending_.push_back(function);
        }
      }
      by_variable_.clear();
      add_pending();
    }
    for (const NodeId mention : cells_.earlier.mentions) {
      if (!analysis_.live[mention]) {
        analysis_.live[mention] = true;
        out_.nodes.push_back(mention);
      }
    }
    out_.nodes.insert(out_.nodes.end(), last_cell.begin(), last_cell.end());
    return std::move(out_);
  }

 private:
  // One whose name has surely been given to something else can never run again.
  void sort_named_functions() {
    const std::unordered_set<NodeId> escaped(pending_.begin(), pending_.end());
    for (const NodeId function : cells_.earlier.named_functions) {
      const NodeId target = function_target(tree_, function);
      if (!scopes_.reaches_last_cell(target) || escaped.contains(function)) {
        continue;
      }
      if (analysis_.exposed.contains(scopes_.bound_by(target))) {
        out_.escaped.push_back(function);
        pending_.push_back(function);
      } else {
        in_place_.push_back(function);
        by_variable_[scopes_.bound_by(target)].push_back({function, target});
      }
    }
  }

  // In the order of their discovery, which for the most part is that of their cells.
  void add_pending() {
    while (!pending_.empty()) {
      for (const NodeId node : std::exchange(pending_, {})) {
        const Role part = deferred_part(tree_[node]);
        if (part == Role::kRoot) {
          add(node);
          continue;
        }
        for (const NodeId child : tree_.children(node, part)) {
          add(child);
        }
      }
    }
  }

  void add(NodeId id) {
    if (analysis_.live[id]) {
      return;
    }
    analysis_.live[id] = true;
    for (const NodeId child : tree_.children(id)) {
      add(child);
    }
    out_.nodes.push_back(id);
    if (tree_[id].kind == Kind::kName) {
      follow(id, scopes_.reference(id).variable);
      follow(id, scopes_.reference(id).global);
    }
  }

  void follow(NodeId use, VariableId variable) {
    const auto found = by_variable_.find(variable);
    if (found == by_variable_.end()) {
      return;
    }
    const bool escapes = !keeps_no_function(tree_, use);
    for (Named& named : found->second) {
      if ((named.called && (named.escaped || !escapes)) || !scopes_.may_read(use, named.target)) {
        continue;
      }
      if (!std::exchange(named.called, true)) {
        pending_.push_back(named.function);
      }
      if (escapes) {
        named.escaped = true;
        out_.escaped.push_back(named.function);
      }
    }
  }

  struct Named {
    NodeId function = kNoNode;
    NodeId target = kNoNode;
    bool called = false;
    bool escaped = false;
  };

  AnalysisState& analysis_;
  const Tree& tree_;
  const Scopes& scopes_;
  const Cells& cells_;
  LiveCode out_;
  std::vector<NodeId> pending_;
  // The named functions that their name may hold when the last cell begins.
  std::vector<NodeId> in_place_;
  std::unordered_map<VariableId, std::vector<Named>> by_variable_;
};

}  // namespace

LiveCode find_live_code(AnalysisState& analysis, const Cells& cells) {
  // It was looked for in the code that was live then.
  if (analysis.class_as_value == false) {
    analysis.class_as_value.reset();
  }
  return LiveCodeFinder(analysis, cells).find();
}

void list_deferred_code(AnalysisState& analysis, const Cells& cells, const LiveCode& live,
                        Lasting& lasting) {
  std::vector<bool> listed(analysis.tree.size());
  for (const NodeId id : cells.earlier.deferred) {
    listed[id] = true;
  }
  lasting.deferred = live.escaped;
  for (const NodeId id : live.nodes) {
    if (!listed[id] && defers(analysis, id)) {
      (is_named_function(analysis, id) ? lasting.named_functions : lasting.deferred).push_back(id);
    }
  }
}

bool needs_a_value_now(AnalysisState& analysis, NodeId use, VariableId variable) {
  const Scopes& scopes = analysis.scopes;
  if (!scopes.in_last_cell(use)) {
    return false;
  }
  if (!scopes.has_cells() ||
      (variable != kNoVariable && scopes.variable(variable).scope != kModuleScope)) {
    return true;
  }
  return deferring(analysis, use) == kNoNode;
}

bool is_never_called(AnalysisState& analysis, NodeId node) {
  const NodeId function = deferring(analysis, node);
  if (function == kNoNode || !is_named_function(analysis, function)) {
    return false;
  }
  const Scopes& scopes = analysis.scopes;
  const NodeId target = function_target(analysis.tree, function);
  return std::ranges::none_of(scopes.variable(scopes.bound_by(target)).uses,
                              [&](NodeId use) { return scopes.may_read(use, target); });
}

bool awaits_a_global(AnalysisState& analysis, NodeId attribute) {
  const Tree& tree = analysis.tree;
  if (!analysis.scopes.has_cells()) {
    return false;
  }
  NodeId root = attribute;
  while (tree[root].kind == Kind::kAttribute || tree[root].kind == Kind::kCall ||
         tree[root].kind == Kind::kSubscript) {
    root = tree[root].first_child;
  }
  return tree[root].kind == Kind::kName &&
         analysis.scopes.reference(root).variable == kNoVariable &&
         analysis.symbols.meaning(root).symbols.empty() && is_never_called(analysis, attribute);
}

}  // namespace snipgate
