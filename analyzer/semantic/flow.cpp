#include "analyzer/semantic/flow.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "analyzer/semantic/call_site.h"
#include "analyzer/semantic/displays.h"
#include "analyzer/semantic/usage.h"

namespace snipgate {
namespace {

// How many builtin containers may wrap the object before we give it up.
constexpr int kMostWrappers = 6;
// Likewise, how many functions may each return the next.
constexpr int kMostReturns = 4;

// A place holds the object itself at level 0, a container of it at level 1, and so on. Whatever is
// not known to be harmless counts as an escape.
class FlowFollower {
 public:
  FlowFollower(AnalysisState& analysis, const ValuesOf& values_of, bool is_function)
      : analysis_(analysis),
        tree_(analysis.tree),
        values_of_(values_of),
        is_function_(is_function) {}

  Flow follow(NodeId origin) && {
    is_list_ = makes_a_list(analysis_, origin);
    if (tree_[origin].kind != Kind::kFunctionDef) {
      reach(origin, 0);
    } else if (tree_.child(origin, Role::kDecorator) != kNoNode) {
      escape();
    } else {
      reach_variable(origin, 0);
    }
    while (!pending_.empty()) {
      const auto [node, level] = pending_.back();
      pending_.pop_back();
      if (!analysis_.budget.spend()) {
        escape();
        break;
      }
      leave(node, level);
    }
    return std::move(flow_);
  }

 private:
  void escape() { flow_.escapes = true; }

  void reach(NodeId node, int level) {
    if (level > kMostWrappers) {
      escape();
    } else if (level >= 0 && seen_nodes_.emplace(node, level).second) {
      pending_.emplace_back(node, level);
    }
  }

  void reach_variable(NodeId target, int level) {
    const Scopes& scopes = analysis_.scopes;
    const VariableId id = scopes.bound_by(target);
    if (id == kNoVariable || scopes.in_class_body(id) || analysis_.exposed.contains(id)) {
      escape();
    }
    // Across cells, each binding of a variable has uses of its own.
    if (id != kNoVariable &&
        seen_variables_.emplace(id, scopes.has_cells() ? target : kNoNode, level).second) {
      for (const NodeId use : scopes.variable(id).uses) {
        if (scopes.may_read(use, target)) {
          reach(use, level);
        }
      }
    }
  }

  void leave(NodeId node, int level) {
    const NodeId parent = tree_[node].parent;
    switch (tree_[node].role) {
      case Role::kTest:
        return tree_[parent].kind == Kind::kExceptHandler ? escape() : void();
      case Role::kFunction:
      case Role::kDecorator:
        return level == 0 ? flow_.calls.push_back(parent) : void();
      case Role::kIter:
        return iterate(node, tree_.child(parent, Role::kTarget), level);
      case Role::kDefault:
        return reach_variable(parent, level);
      case Role::kArgument:
        return pass(node, node, level);
      case Role::kIndex:
      case Role::kTarget:
        return escape();
      default:
        return leave_operand(node, parent, level);
    }
  }

  void leave_operand(NodeId node, NodeId parent, int level) {
    const Kind kind = tree_[parent].kind;
    if (analysis_.families.define_operators && (kind == Kind::kCompare || kind == Kind::kBinOp)) {
      return escape();
    }
    switch (kind) {
      case Kind::kCompare:
        // A list or dict cannot become a key, and nothing else keeps an operand.
        return (level == 0 && !is_function_) || is_compared_plainly(analysis_, node) ? void()
                                                                                     : escape();
      case Kind::kExpression:
      case Kind::kUnaryOp:
        return;
      case Kind::kFormattedValue:
        return tree_[tree_[parent].parent].kind == Kind::kTemplateStr ? escape() : void();
      case Kind::kList:
      case Kind::kTuple:
      case Kind::kSet:
      case Kind::kListComp:
      case Kind::kSetComp:
      case Kind::kGeneratorExp:
        return reach(parent, level + 1);
      case Kind::kPair:
        return reach(tree_[parent].parent, level + 1);
      case Kind::kIfExp:
      case Kind::kBoolOp:
        return reach(parent, level);
      case Kind::kBinOp:
        return operate(node, parent, level);
      case Kind::kNamedExpr:
        reach(parent, level);
        [[fallthrough]];
      case Kind::kAssign:
      case Kind::kAnnAssign:
        return tree_[node].role == Role::kValue ? assign_targets(parent, level) : escape();
      case Kind::kKeyword:
        return pass(parent, node, level);
      case Kind::kStarred:
      case Kind::kDoubleStarred:
        return unpack(parent, level);
      case Kind::kSubscript:
        return subscript(parent, level);
      case Kind::kAttribute:
        return method(parent, level);
      case Kind::kLambda:
        return follow_return(parent, level);
      case Kind::kReturn:
        return follow_return(analysis_.scopes.scope_of(parent).node, level);
      default:
        return escape();
    }
  }

  // What a function returns is at each of its calls, if we see them all.
  void follow_return(NodeId function, int level) {
    if (returns_ == kMostReturns || tree_[function].is_async ||
        analysis_.generators.contains(function)) {
      return escape();
    }
    FlowFollower follower(analysis_, values_of_, true);
    follower.returns_ = returns_ + 1;
    const Flow callers = std::move(follower).follow(function);
    if (callers.escapes) {
      escape();
    }
    for (const NodeId call : callers.calls) {
      tree_[call].kind == Kind::kCall ? reach(call, level) : escape();
    }
  }

  template <typename Test>
  bool is_surely(NodeId node, const Test& test) {
    const ValueSet& values = values_of_(node);
    return !values.empty() && std::ranges::all_of(values, test);
  }

  bool is_own_container(NodeId node) { return must_be(values_of_(node), ValueKind::kContainer); }

  // A library's operand can keep the elements of a container, or wrap them in an array. Arithmetic
  // with a masked array can also return its left operand, unless that is a list.
  void operate(NodeId node, NodeId operation, int level) {
    const NodeId left = tree_[operation].first_child;
    const bool safe = level == 0 && (node != left || is_list_ || tree_[operation].op == Op::kBitOr);
    const NodeId other = node == left ? tree_[left].next_sibling : left;
    if (!safe && !is_builtin_operand(analysis_, other) && !is_own_container(other)) {
      escape();
    }
    if (level > 0) {
      reach(operation, level);
    }
  }

  // A list or dict is never a key, so `for key, value in it.items()` gives it only to `value`.
  void iterate(NodeId iterable, NodeId target, int level) {
    const Node& function =
        tree_[tree_[iterable].kind == Kind::kCall ? tree_[iterable].first_child : iterable];
    const NodeId key = tree_[target].kind == Kind::kTuple ? tree_[target].first_child : kNoNode;
    const NodeId value =
        key != kNoNode && tree_[key].kind == Kind::kName ? tree_[key].next_sibling : kNoNode;
    if (!is_function_ && level == 2 && function.kind == Kind::kAttribute &&
        function.text == "items" && value != kNoNode && tree_[value].next_sibling == kNoNode) {
      return assign(value, 0);
    }
    assign(target, level - 1);
  }

  void assign_targets(NodeId statement, int level) {
    for (const NodeId target : tree_.children(statement, Role::kTarget)) {
      assign(target, level);
    }
  }

  void assign(NodeId target, int level) {
    if (level < 0) {
      return;
    }
    switch (tree_[target].kind) {
      case Kind::kName:
        return reach_variable(target, level);
      case Kind::kStarred:
        return assign(tree_[target].first_child, level + 1);
      case Kind::kTuple:
      case Kind::kList:
        for (const NodeId element : tree_.children(target)) {
          if (level == 0 || tree_[element].kind != Kind::kName ||
              !must_be(values_of_(element), ValueKind::kText)) {
            assign(element, level - 1);
          }
        }
        return;
      case Kind::kSubscript:
        return store_into(tree_[target].first_child, level);
      default:
        return escape();
    }
  }

  // `spec[key] = object` is followed only where `spec` is sure to be a dict of the snippet's.
  void store_into(NodeId owner, int level) {
    const std::vector<NodeId> displays = displays_in(analysis_, owner);
    if (displays.empty()) {
      if (!is_surely(owner, [](const Value& it) {
            return it.contents != nullptr && it.contents->mapping && it.contents->changeable;
          })) {
        return escape();
      }
      for (const Value& dict : values_of_(owner)) {
        reach(dict.contents->origin, level + 1);
      }
    }
    for (const NodeId display : displays) {
      const Kind kind = tree_[display].kind;
      kind == Kind::kDict || kind == Kind::kDictComp ? reach(display, level + 1) : escape();
    }
  }

  // `spec.update(it)` and `names.extend(it)` only read it.
  bool merges_into_display(const CallSite& site) {
    const Node& function = tree_[site.function];
    return function.kind == Kind::kAttribute &&
           (function.text == "update" || function.text == "extend") &&
           (!displays_in(analysis_, function.first_child).empty() ||
            analysis_.symbols.is_surely(
                function.first_child,
                [](const Symbol& symbol) { return settings_entry(symbol.entries) != nullptr; }) ||
            is_own_container(function.first_child));
  }

  void unpack(NodeId star, int level) {
    if (level == 0) {
      return;
    }
    tree_[star].role == Role::kArgument ? pass(star, kNoNode, level - 1)
                                        : reach(tree_[star].parent, level);
  }

  void subscript(NodeId access, int level) {
    const Node& node = tree_[access];
    if (node.context != Context::kLoad) {
      const Kind statement = tree_[node.parent].kind;
      if (level == 0 && statement == Kind::kAssign) {
        flow_.stores.push_back(access);
      } else if (level == 0 || statement == Kind::kAugAssign) {
        escape();
      }
      return;
    }
    const NodeId index = tree_.child(access, Role::kIndex);
    const auto is_no_slice = [](const Value& it) {
      return it.kind == ValueKind::kNumber || it.kind == ValueKind::kText;
    };
    reach(access, level - 1);
    // An unknown index may be a slice, which keeps the level.
    if (level > 0 && tree_[index].kind != Kind::kInteger && tree_[index].kind != Kind::kString &&
        !is_surely(index, is_no_slice)) {
      reach(access, level);
    }
  }

  void method(NodeId attribute, int level) {
    const std::string_view name = tree_[attribute].text;
    const NodeId call = call_of(tree_, attribute);
    if (name == "__name__") {
      return;
    }
    if (call != kNoNode && (name == "index" || name == "count")) {
      // They hand each element to the `==` of their argument.
      return level > 0 && analysis_.families.define_operators ? escape() : void();
    }
    if (call == kNoNode || (is_function_ && level == 0)) {
      return escape();
    }
    if (name == "append" || name == "add") {
      const CallSite site(tree_, call);
      if (!site.only_positional()) {
        escape();
      } else if (level == 0) {
        flow_.appended.insert(flow_.appended.end(), site.positional.begin(), site.positional.end());
      }
    } else if (name == "update" || name == "extend") {
      level == 0 ? flow_.merges.push_back(call) : void();
    } else if (name == "get") {
      reach(call, level - 1);
    } else if (name != "items" && name != "keys" && name != "values" && name != "copy") {
      escape();
    } else if (level > 0) {
      reach(call, name == "items" ? level + 1 : level);
    }
  }

  // `value` is the expression inside `argument`, or kNoNode for what a star unpacks.
  void pass(NodeId argument, NodeId value, int level) {
    const NodeId call = tree_[argument].parent;
    if (tree_[call].kind != Kind::kCall) {
      return escape();
    }
    const CallSite site(tree_, call);
    analysis_.budget.spend(site.positional.size() + site.keywords.size());
    const auto returns = [&](Returns kind) {
      return value != kNoNode &&
             analysis_.symbols.is_surely(site.function, [kind](const Symbol& it) {
               return returns_of(it.entries) == kind;
             });
    };
    if (only_reads(site) || (!is_function_ && dispatches(site, argument, value, level))) {
      return;
    }
    if (!is_function_ && returns_of(entries_of(site.function)) == Returns::kElement) {
      // It picks an element. Given a size, it makes an array of any depth.
      return level > 0 && (site.unpacks() || site.positional.size() + site.keywords.size() > 1)
                 ? escape()
                 : reach(call, level - 1);
    }
    if (level == 0 && !is_function_ && argument == value && merges_into_display(site)) {
      return;
    }
    if (returns(Returns::kKeyed) && site.find(tree_, 1, "") == value) {
      return reach(call, level + 1);
    }
    if (returns(Returns::kMapping)) {
      if (argument != value) {
        return reach(call, level + 1);
      }
      // A mapping keeps its depth, and a list of pairs loses one level.
      for (int depth = std::max(level - 1, 1); depth <= level; ++depth) {
        reach(call, depth);
      }
      return;
    }
    const bool pairs = returns(Returns::kEnumerated) || returns(Returns::kZipped);
    if (argument != value || (!pairs && !returns(Returns::kContainer))) {
      return pass_to_own_function(site, value, level);
    }
    if (level > 0) {
      site.only_positional() ? reach(call, pairs ? level + 1 : level) : escape();
    }
  }

  bool only_reads(const CallSite& site) {
    const Node& function = tree_[site.function];
    return (function.kind == Kind::kAttribute &&
            tree_[function.first_child].kind == Kind::kString && function.text == "join") ||
           analysis_.symbols.is_surely(site.function, [](const Symbol& symbol) {
             return any_has(symbol.entries, &Entry::inspects);
           });
  }

  // The entries of a member, or of a method by its name.
  Entries entries_of(NodeId function) {
    const Node& node = tree_[function];
    if (analysis_.symbols.is_surely(function,
                                    [](const Symbol& it) { return !it.entries.empty(); })) {
      return analysis_.symbols.member_entries(function);
    }
    return node.kind == Kind::kAttribute && !analysis_.shadowed.contains(node.text)
               ? analysis_.policy.catalog->attribute_entries(node.text)
               : Entries();
  }

  // A library reads the names or settings in a container that a rule checks, and leaves it as it
  // is. Where the rule checks only the keys, it may keep a value.
  bool dispatches(const CallSite& site, NodeId argument, NodeId value, int level) {
    const Entries entries = entries_of(site.function);
    // Beside an unpacked argument, which may be the function, a keyword is passed on to that.
    const bool named = tree_[argument].kind == Kind::kKeyword && !site.unpacks();
    return std::ranges::any_of(entries, [&](const Entry* entry) {
      return std::ranges::any_of(entry->arguments, [&](const ArgumentRule& rule) {
        const NodeId given = site.find(tree_, rule.position, rule.name);
        return (rule.kind == ArgumentKind::kDispatch || rule.kind == ArgumentKind::kSettings ||
                rule.kind == ArgumentKind::kFormula || (rule.each && level == 0)) &&
               (given != kNoNode ? given == value : rule.keywords && named);
      });
    });
  }

  void pass_to_own_function(const CallSite& site, NodeId value, int level) {
    if (value == kNoNode || tree_[site.function].kind != Kind::kName) {
      return value == kNoNode ? escape() : pass_to(site.function, site, value, level);
    }
    const Reference& callee = analysis_.scopes.reference(site.function);
    if (!analysis_.symbols.meaning(site.function).symbols.empty()) {
      escape();
    }
    analysis_.scopes.for_each_binding(callee, [&](BindingId id) {
      const Binding& binding = analysis_.scopes.bindings()[id];
      const NodeId assigned = assigned_value(tree_, binding);
      pass_to(assigned != kNoNode ? assigned : binding.node, site, value, level);
    });
  }

  void pass_to(NodeId function, const CallSite& site, NodeId value, int level) {
    if (analysis_.budget.spend() && function != kNoNode &&
        (tree_[function].kind == Kind::kFunctionDef || tree_[function].kind == Kind::kLambda) &&
        tree_.child(function, Role::kDecorator) == kNoNode) {
      return bind(function, site, value, level);
    }
    // It may be a bound method, so the value escapes. The calls that can still be seen are recorded
    // all the same, for the rules that refuse only what they can see.
    escape();
    if (is_function_ && tree_[site.function].kind != Kind::kAttribute) {
      for (const Value& callee : values_of_(site.function)) {
        callee.kind == ValueKind::kFunction ? bind(callee.node, site, value, level) : void();
      }
    }
  }

  void bind(NodeId function, const CallSite& site, NodeId value, int level) {
    for (const NodeId parameter : tree_.children(function, Role::kParameter)) {
      if (analysis_.budget.spend() && site.find(tree_, parameter) == value) {
        return reach_variable(parameter, level);
      }
    }
    escape();
  }

  AnalysisState& analysis_;
  const Tree& tree_;
  const ValuesOf& values_of_;
  bool is_function_;
  bool is_list_ = false;
  int returns_ = 0;
  Flow flow_;
  std::vector<std::pair<NodeId, int>> pending_;
  std::set<std::pair<NodeId, int>> seen_nodes_;
  std::set<std::tuple<VariableId, NodeId, int>> seen_variables_;
};

}  // namespace

Flow follow_container(AnalysisState& analysis, NodeId origin, const ValuesOf& values_of) {
  return FlowFollower(analysis, values_of, false).follow(origin);
}

Flow follow_function(AnalysisState& analysis, NodeId origin, const ValuesOf& values_of) {
  return FlowFollower(analysis, values_of, true).follow(origin);
}

}  // namespace snipgate
