#include "analyzer/semantic/provenance.h"

#include <algorithm>
#include <unordered_map>

namespace snipgate {
namespace {

bool reads_a_file(const Entries& entries) {
  return can_need(entries, Capability::kReadFile) || can_need(entries, Capability::kNetwork);
}

// Walks backwards from a value to everything that can have shaped it.
class SourceSearch {
 public:
  explicit SourceSearch(AnalysisState& analysis)
      : analysis_(analysis), tree_(analysis.tree), seen_(tree_.size()), guarded_(tree_.size()) {}

  bool from(const Reference& reference) {
    follow(reference);
    return finish();
  }
  bool from(NodeId node) {
    reach(node);
    return finish();
  }

 private:
  bool finish() {
    while (!found_ && !pending_.empty() && analysis_.budget.spend()) {
      const NodeId id = pending_.back();
      pending_.pop_back();
      visit(id);
    }
    return found_;
  }

  void reach(NodeId id) {
    if (id != kNoNode && !seen_[id]) {
      seen_[id] = true;
      pending_.push_back(id);
    }
  }

  void visit(NodeId id) {
    const Node& node = tree_[id];
    for (const NodeId child : tree_.children(id)) {
      reach(child);
    }
    if (node.kind == Kind::kName &&
        (node.context == Context::kLoad || tree_[node.parent].kind == Kind::kAugAssign)) {
      follow(analysis_.scopes.reference(id));
    } else if (node.kind == Kind::kString && analysis_.exposed.size() > 1) {
      follow_names_in(id);
    } else if (node.kind == Kind::kCall && !is_given_a_buffer(node.first_child)) {
      const Node& function = tree_[node.first_child];
      found_ = found_ || reads_a_file(analysis_.symbols.member_entries(node.first_child)) ||
               (function.kind == Kind::kAttribute &&
                reads_a_file(analysis_.policy.catalog->attribute_entries(function.text)));
    }
  }

  // `read_csv(StringIO(text))` reads only its text.
  bool is_given_a_buffer(NodeId function) {
    NodeId argument = tree_[function].next_sibling;
    if (argument != kNoNode && tree_[argument].kind == Kind::kName) {
      analysis_.scopes.for_each_binding(analysis_.scopes.reference(argument), [&](BindingId id) {
        argument = analysis_.budget.spend() ? assigned_value(tree_, analysis_.scopes.bindings()[id])
                                            : kNoNode;
      });
    }
    return argument != kNoNode && tree_[argument].kind == Kind::kCall &&
           returns_of(analysis_.symbols.member_entries(tree_[argument].first_child)) ==
               Returns::kBuffer;
  }

  // The variables of an expression string.
  void follow_names_in(NodeId text) {
    for (std::string_view rest = tree_[text].text; !rest.empty() && analysis_.budget.spend();) {
      const std::string_view word = rest.substr(0, rest.find_first_of(" \n.,:()[]<>=!&|+-*/%~@"));
      rest.remove_prefix(std::min(rest.size(), word.size() + 1));
      if (const Reference named = analysis_.scopes.lookup(text, word);
          analysis_.exposed.contains(named.variable)) {
        follow(named);
      }
    }
  }

  void follow(const Reference& reference) {
    if (reference.variable == kNoVariable ||
        !analysis_.budget.spend(analysis_.scopes.count_bindings(reference))) {
      return;
    }
    analysis_.scopes.for_each_binding(reference, [this](BindingId id) {
      const Binding& binding = analysis_.scopes.bindings()[id];
      found_ =
          found_ || binding.kind == BindingKind::kInput || binding.kind == BindingKind::kFunction;
      if (binding.node != kNoNode && binding.kind != BindingKind::kImport) {
        follow_binding(binding);
      }
    });
    follow_changes(reference.variable, reference.first);
  }

  void follow_binding(const Binding& binding) {
    if (binding.kind == BindingKind::kDefinition) {
      return reach(binding.node);
    }
    if (binding.kind != BindingKind::kParameter) {
      return reach_statement(binding.node);
    }
    // A parameter gets whatever stands beside a mention of its function.
    const NodeId function = tree_[binding.node].parent;
    const VariableId name = analysis_.scopes.bound_by(function);
    if (name == kNoVariable) {
      return reach_statement(function);
    }
    if (called_.insert(name).second) {
      for (const NodeId use : analysis_.scopes.variable(name).uses) {
        reach_statement(use);
      }
    }
  }

  // The statements that may change what a variable holds, from its binding number `first` on.
  void follow_changes(VariableId id, std::uint32_t first) {
    std::vector<VariableId> aliases;
    follow_uses(id, first, aliases);
    while (!aliases.empty()) {
      const VariableId alias = aliases.back();
      aliases.pop_back();
      follow_uses(alias, 0, aliases);
    }
  }

  void follow_uses(VariableId id, std::uint32_t first, std::vector<VariableId>& aliases) {
    const auto [slot, added] = changed_from_.try_emplace(id, first);
    if (!added && slot->second <= first) {
      return;
    }
    slot->second = first;
    for (const NodeId use : analysis_.scopes.variable(id).uses) {
      if (!analysis_.budget.spend() || analysis_.scopes.reference(use).last <= first ||
          !analysis_.symbols.meaning(use).symbols.empty()) {
        continue;
      }
      const NodeId whole = chain_from(use);
      const Node& parent = tree_[tree_[whole].parent];
      if (may_change(whole)) {
        reach_statement(use);
      } else if (parent.kind == Kind::kAssign && tree_[use].role != Role::kFunction &&
                 tree_[parent.first_child].kind == Kind::kName) {
        // After `rows = groups[key]`, a change to `rows` is one to `groups`.
        aliases.push_back(analysis_.scopes.bound_by(parent.first_child));
      }
    }
  }

  // The attributes, subscripts and calls that follow a name.
  NodeId chain_from(NodeId whole) const {
    const auto extends = [this](NodeId part) {
      const Node& parent = tree_[tree_[part].parent];
      return parent.first_child == part &&
             (parent.kind == Kind::kAttribute || parent.kind == Kind::kSubscript ||
              parent.kind == Kind::kCall);
    };
    while (extends(whole)) {
      whole = tree_[whole].parent;
    }
    return whole;
  }

  bool may_change(NodeId whole) {
    const Node& parent = tree_[tree_[whole].parent];
    const bool given_to_own_function =
        parent.kind == Kind::kCall && tree_[parent.parent].kind == Kind::kExpression &&
        analysis_.symbols.meaning(parent.first_child).symbols.empty();
    return tree_[whole].context == Context::kStore || parent.kind == Kind::kExpression ||
           given_to_own_function;
  }

  // The statement around a node, without its blocks, and what decides whether it runs.
  void reach_statement(NodeId node) {
    for (; node != tree_.root() && !guarded_[node]; node = tree_[node].parent) {
      guarded_[node] = true;
      const NodeId outer = tree_[node].parent;
      if (outer != tree_.root() && !has_blocks(outer)) {
        reach(outer);
        continue;
      }
      const Kind kind = tree_[outer].kind;
      if (kind == Kind::kIf || kind == Kind::kWhile || kind == Kind::kFor || kind == Kind::kMatch) {
        reach(tree_.child(outer, kind == Kind::kFor     ? Role::kIter
                                 : kind == Kind::kMatch ? Role::kValue
                                                        : Role::kTest));
      }
    }
  }

  bool has_blocks(NodeId node) const {
    const Kind kind = tree_[node].kind;
    return kind == Kind::kIf || kind == Kind::kWhile || kind == Kind::kFor || kind == Kind::kWith ||
           kind == Kind::kMatch || kind == Kind::kMatchCase || kind == Kind::kTry ||
           kind == Kind::kTryStar || kind == Kind::kExceptHandler || kind == Kind::kFunctionDef ||
           kind == Kind::kClassDef;
  }

  AnalysisState& analysis_;
  const Tree& tree_;
  std::vector<bool> seen_;
  std::vector<bool> guarded_;
  std::vector<NodeId> pending_;
  std::unordered_map<VariableId, std::uint32_t> changed_from_;
  std::unordered_set<VariableId> called_;
  bool found_ = false;
};

}  // namespace

std::vector<Span> find_results_without_input(AnalysisState& analysis) {
  std::vector<Span> invented;
  bool assigned = false;
  for (const std::string_view name : {"df", "result"}) {
    const Reference reference = analysis.scopes.final_reference(name);
    NodeId last = kNoNode;
    analysis.scopes.for_each_binding(reference, [&](BindingId id) {
      const Binding& binding = analysis.scopes.bindings()[id];
      last = binding.kind == BindingKind::kDelete ? last : binding.node;
    });
    if (last == kNoNode) {
      continue;
    }
    assigned = true;
    if (!SourceSearch(analysis).from(reference)) {
      invented.push_back(analysis.tree[last].name_span);
    }
  }
  if (!assigned && !SourceSearch(analysis).from(analysis.tree.root())) {
    invented.emplace_back();
  }
  return invented;
}

}  // namespace snipgate
