#include "analyzer/semantic/usage.h"

#include "analyzer/semantic/call_site.h"
#include "analyzer/semantic/methods.h"

namespace snipgate {
namespace {

constexpr int kLongestAliasChain = 3;

// A constant, a library's class or function, the result of `type`, or a display of these.
bool is_plain(AnalysisState& analysis, NodeId node, bool through_variables) {
  const Tree& tree = analysis.tree;
  switch (tree[node].kind) {
    case Kind::kString:
    case Kind::kInteger:
    case Kind::kFloat:
    case Kind::kNone:
    case Kind::kTrue:
    case Kind::kFalse:
      return true;
    case Kind::kTuple:
    case Kind::kList:
    case Kind::kSet:
      for (const NodeId element : tree.children(node)) {
        if (!analysis.budget.spend() || !is_plain(analysis, element, through_variables)) {
          return false;
        }
      }
      return true;
    case Kind::kCall:
      return analysis.symbols.is_surely(tree[node].first_child, [](const Symbol& symbol) {
        return returns_of(symbol.entries) == Returns::kType;
      });
    default:
      break;
  }
  if (analysis.symbols.is_surely(node, [](const Symbol& symbol) {
        return symbol.kind == SymbolKind::kClass || symbol.kind == SymbolKind::kFunction;
      })) {
    return true;
  }
  bool plain = through_variables && tree[node].kind == Kind::kName &&
               analysis.scopes.count_bindings(analysis.scopes.reference(node)) == 1;
  if (plain) {
    analysis.scopes.for_each_binding(analysis.scopes.reference(node), [&](BindingId id) {
      const NodeId value = assigned_value(tree, analysis.scopes.bindings()[id]);
      plain =
          value != kNoNode && tree[value].kind == Kind::kTuple && is_plain(analysis, value, false);
    });
  }
  return plain;
}

bool is_inspecting_method(AnalysisState& analysis, NodeId function) {
  const Node& node = analysis.tree[function];
  return node.kind == Kind::kAttribute && node.role == Role::kFunction &&
         !analysis.shadowed.contains(node.text) &&
         any_has(analysis.policy.catalog->attribute_entries(node.text), &Entry::inspects);
}

bool is_type_expression(AnalysisState& analysis, NodeId node, int aliases);

// `Row = tuple[...]`, where `Row` stands only in annotations.
bool is_type_alias(AnalysisState& analysis, NodeId assignment, int aliases) {
  for (const NodeId target : analysis.tree.children(assignment, Role::kTarget)) {
    const VariableId id = analysis.scopes.bound_by(target);
    if (aliases == 0 || id == kNoVariable || analysis.scopes.in_class_body(id) ||
        analysis.exposed.contains(id)) {
      return false;
    }
    for (const NodeId use : analysis.scopes.variable(id).uses) {
      if (analysis.scopes.may_read(use, target) &&
          (!analysis.budget.spend() || !is_type_expression(analysis, use, aliases - 1))) {
        return false;
      }
    }
  }
  return true;
}

bool is_type_expression(AnalysisState& analysis, NodeId node, int aliases) {
  const Tree& tree = analysis.tree;
  for (; tree[node].role != Role::kAnnotation; node = tree[node].parent) {
    const Node& parent = tree[tree[node].parent];
    if (parent.kind == Kind::kTypeAlias) {
      return true;
    }
    if (tree[node].role == Role::kValue &&
        (parent.kind == Kind::kAssign || parent.kind == Kind::kAnnAssign)) {
      // A plain list is no type, and a mention in one is judged as it stands.
      return (tree[node].kind == Kind::kSubscript || tree[node].kind == Kind::kBinOp) &&
             is_type_alias(analysis, tree[node].parent, aliases);
    }
    const bool generic =
        parent.kind == Kind::kSubscript &&
        analysis.symbols.is_surely(parent.first_child, [&analysis](const Symbol& symbol) {
          // A library's dict would put the subscript into its KeyError.
          return symbol.kind == SymbolKind::kClass ||
                 (symbol.parent != nullptr &&
                  analysis.policy.catalog->is_generic_module(symbol.parent->path));
        });
    const bool unites =
        parent.kind == Kind::kBinOp && parent.op == Op::kBitOr && !analysis.defines_union;
    if (!generic && !unites && parent.kind != Kind::kTuple && parent.kind != Kind::kList) {
      return false;
    }
  }
  return true;
}

bool find_class_as_value(AnalysisState& analysis) {
  const Tree& tree = analysis.tree;
  for (NodeId id = 0; id < tree.size(); ++id) {
    if ((tree[id].kind != Kind::kName && tree[id].kind != Kind::kAttribute) ||
        tree[id].context != Context::kLoad || !analysis.is_live(id)) {
      continue;
    }
    for (const Symbol* symbol : analysis.symbols.meaning(id).symbols) {
      const bool is_class =
          symbol->kind == SymbolKind::kClass || symbol->kind == SymbolKind::kUnreviewed;
      // A subclass has the methods of its base, so a base counts too.
      if (is_class && !symbol->builtin && !symbol->added &&
          usage_of(analysis, id) == Usage::kValue && !is_annotation(analysis, id)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Usage usage_of(AnalysisState& analysis, NodeId node) {
  const Node& self = analysis.tree[node];
  const Kind parent = analysis.tree[self.parent].kind;
  if (self.context != Context::kLoad) {
    // `a.b += c` hands the old value to `c`.
    return parent == Kind::kAugAssign ? Usage::kValue : Usage::kStored;
  }
  if (self.role == Role::kFunction) {
    return Usage::kCalled;
  }
  if (parent == Kind::kAttribute) {
    return Usage::kPath;
  }
  if (analysis.symbols.is_aliased(node)) {
    return Usage::kAliased;
  }
  return is_only_inspected(analysis, node) ? Usage::kInspected : Usage::kValue;
}

bool is_only_inspected(AnalysisState& analysis, NodeId node) {
  const Tree& tree = analysis.tree;
  const NodeId parent = tree[node].parent;
  switch (tree[parent].kind) {
    case Kind::kCompare:
      return is_compared_plainly(analysis, node);
    case Kind::kExpression:
      return true;
    case Kind::kTuple:
    case Kind::kList:
    case Kind::kSet:
      return is_only_inspected(analysis, parent);
    case Kind::kFormattedValue:
      return tree[tree[parent].parent].kind == Kind::kJoinedStr;
    case Kind::kAttribute:
      return tree[parent].text == "__name__" && tree[parent].context == Context::kLoad;
    case Kind::kBinOp:
      return tree[parent].op == Op::kModulo && tree[tree[parent].first_child].kind == Kind::kString;
    case Kind::kMatchClass:
      return true;
    case Kind::kSubscript:
      // `NDArray[float]` only makes a type of it.
      return tree[parent].first_child == node && tree[parent].context == Context::kLoad &&
             analysis.symbols.is_surely(
                 node,
                 [&analysis](const Symbol& symbol) {
                   return symbol.parent != nullptr &&
                          analysis.policy.catalog->is_generic_module(symbol.parent->path);
                 }) &&
             is_only_inspected(analysis, parent);
    case Kind::kKeyword:
      return is_inspecting_method(analysis, tree[tree[parent].parent].first_child);
    case Kind::kCall: {
      const NodeId function = tree[parent].first_child;
      const bool formats = tree[function].kind == Kind::kAttribute &&
                           tree[function].text == "format" &&
                           tree[tree[function].first_child].kind == Kind::kString;
      return node != function && (formats || is_inspecting_method(analysis, function) ||
                                  analysis.symbols.is_surely(function, [](const Symbol& symbol) {
                                    return any_has(symbol.entries, &Entry::inspects);
                                  }));
    }
    default:
      return false;
  }
}

bool is_compared_plainly(AnalysisState& analysis, NodeId node) {
  for (const NodeId other : analysis.tree.children(analysis.tree[node].parent)) {
    if (!analysis.budget.spend() || (other != node && !is_plain(analysis, other, true))) {
      return false;
    }
  }
  return true;
}

bool uses_class_as_value(AnalysisState& analysis) {
  if (!analysis.class_as_value) {
    analysis.class_as_value = find_class_as_value(analysis);
  }
  return *analysis.class_as_value || analysis.exposed.size() > 1;
}

bool is_annotation(AnalysisState& analysis, NodeId node) {
  return is_type_expression(analysis, node, kLongestAliasChain);
}

NodeId mapped_over(AnalysisState& analysis, NodeId id, const Symbol& symbol) {
  const Tree& tree = analysis.tree;
  const Node& parent = tree[tree[id].parent];
  const NodeId call = parent.kind == Kind::kKeyword ? parent.parent : tree[id].parent;
  if (!must_be_called(symbol.entries) || returns_of(symbol.entries) == Returns::kType ||
      tree[call].kind != Kind::kCall) {
    return kNoNode;
  }
  const CallSite site(tree, call);
  const auto calls = [&](std::string_view name) {
    return is_builtin(analysis, site.function, name);
  };
  if (parent.kind == Kind::kKeyword) {
    return parent.text == "key" && site.positional.size() == 1 && !site.unpacks() &&
                   (calls("sorted") || calls("min") || calls("max"))
               ? site.positional[0]
               : kNoNode;
  }
  return site.only_positional() && site.positional.size() == 2 && site.positional[0] == id &&
                 (calls("map") || calls("filter"))
             ? site.positional[1]
             : kNoNode;
}

}  // namespace snipgate
