#include "analyzer/semantic/usage.h"

#include "analyzer/semantic/call_site.h"
#include "analyzer/semantic/methods.h"

namespace snipgate {
namespace {

constexpr int kLongestAliasChain = 3;

// A constant, a library's class or function, the result of `type`, or a display of these.
bool is_plain(Model& model, NodeId node, bool through_variables) {
  const Tree& tree = model.tree;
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
        if (!model.budget.spend() || !is_plain(model, element, through_variables)) {
          return false;
        }
      }
      return true;
    case Kind::kCall:
      return model.symbols.is_surely(tree[node].first_child, [](const Symbol& symbol) {
        return returns_of(symbol.entries) == Returns::kType;
      });
    default:
      break;
  }
  if (model.symbols.is_surely(node, [](const Symbol& symbol) {
        return symbol.kind == SymbolKind::kClass || symbol.kind == SymbolKind::kFunction;
      })) {
    return true;
  }
  bool plain = through_variables && tree[node].kind == Kind::kName &&
               model.scopes.count_bindings(model.scopes.reference(node)) == 1;
  if (plain) {
    model.scopes.for_each_binding(model.scopes.reference(node), [&](BindingId id) {
      const NodeId value = assigned_value(tree, model.scopes.bindings()[id]);
      plain = value != kNoNode && tree[value].kind == Kind::kTuple && is_plain(model, value, false);
    });
  }
  return plain;
}

bool is_inspecting_method(Model& model, NodeId function) {
  const Node& node = model.tree[function];
  return node.kind == Kind::kAttribute && node.role == Role::kFunction &&
         !model.shadowed.contains(node.text) &&
         any_has(model.policy.catalog->attribute_entries(node.text), &Entry::inspects);
}

bool is_type_expression(Model& model, NodeId node, int aliases);

// `Row = tuple[...]`, where `Row` stands only in annotations.
bool is_type_alias(Model& model, NodeId assignment, int aliases) {
  for (const NodeId target : model.tree.children(assignment, Role::kTarget)) {
    const VariableId id = model.scopes.bound_by(target);
    if (aliases == 0 || id == kNoVariable || model.scopes.in_class_body(id) ||
        model.exposed.contains(id)) {
      return false;
    }
    for (const NodeId use : model.scopes.variable(id).uses) {
      if (!model.budget.spend() || !is_type_expression(model, use, aliases - 1)) {
        return false;
      }
    }
  }
  return true;
}

bool is_type_expression(Model& model, NodeId node, int aliases) {
  const Tree& tree = model.tree;
  for (; tree[node].role != Role::kAnnotation; node = tree[node].parent) {
    const Node& parent = tree[tree[node].parent];
    if (parent.kind == Kind::kTypeAlias) {
      return true;
    }
    if (tree[node].role == Role::kValue &&
        (parent.kind == Kind::kAssign || parent.kind == Kind::kAnnAssign)) {
      // A plain list is no type, and a mention in one is judged as it stands.
      return (tree[node].kind == Kind::kSubscript || tree[node].kind == Kind::kBinOp) &&
             is_type_alias(model, tree[node].parent, aliases);
    }
    const bool generic =
        parent.kind == Kind::kSubscript &&
        model.symbols.is_surely(parent.first_child, [&model](const Symbol& symbol) {
          // A library's dict would put the subscript into its KeyError.
          return symbol.kind == SymbolKind::kClass ||
                 (symbol.parent != nullptr &&
                  model.policy.catalog->is_generic_module(symbol.parent->path));
        });
    const bool unites =
        parent.kind == Kind::kBinOp && parent.op == Op::kBitOr && !model.defines_union;
    if (!generic && !unites && parent.kind != Kind::kTuple && parent.kind != Kind::kList) {
      return false;
    }
  }
  return true;
}

bool find_class_as_value(Model& model) {
  const Tree& tree = model.tree;
  for (NodeId id = 0; id < tree.size(); ++id) {
    if ((tree[id].kind != Kind::kName && tree[id].kind != Kind::kAttribute) ||
        tree[id].context != Context::kLoad) {
      continue;
    }
    for (const Symbol* symbol : model.symbols.meaning(id).symbols) {
      const bool is_class =
          symbol->kind == SymbolKind::kClass || symbol->kind == SymbolKind::kUnreviewed;
      // A subclass has the methods of its base, so a base counts too.
      if (is_class && !symbol->builtin && usage_of(model, id) == Usage::kValue &&
          !is_annotation(model, id)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Usage usage_of(Model& model, NodeId node) {
  const Node& self = model.tree[node];
  const Kind parent = model.tree[self.parent].kind;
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
  if (model.symbols.is_aliased(node)) {
    return Usage::kAliased;
  }
  return is_only_inspected(model, node) ? Usage::kInspected : Usage::kValue;
}

bool is_only_inspected(Model& model, NodeId node) {
  const Tree& tree = model.tree;
  const NodeId parent = tree[node].parent;
  switch (tree[parent].kind) {
    case Kind::kCompare:
      return is_compared_plainly(model, node);
    case Kind::kExpression:
      return true;
    case Kind::kTuple:
    case Kind::kList:
    case Kind::kSet:
      return is_only_inspected(model, parent);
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
             model.symbols.is_surely(
                 node,
                 [&model](const Symbol& symbol) {
                   return symbol.parent != nullptr &&
                          model.policy.catalog->is_generic_module(symbol.parent->path);
                 }) &&
             is_only_inspected(model, parent);
    case Kind::kKeyword:
      return is_inspecting_method(model, tree[tree[parent].parent].first_child);
    case Kind::kCall: {
      const NodeId function = tree[parent].first_child;
      const bool formats = tree[function].kind == Kind::kAttribute &&
                           tree[function].text == "format" &&
                           tree[tree[function].first_child].kind == Kind::kString;
      return node != function && (formats || is_inspecting_method(model, function) ||
                                  model.symbols.is_surely(function, [](const Symbol& symbol) {
                                    return any_has(symbol.entries, &Entry::inspects);
                                  }));
    }
    default:
      return false;
  }
}

bool is_compared_plainly(Model& model, NodeId node) {
  for (const NodeId other : model.tree.children(model.tree[node].parent)) {
    if (!model.budget.spend() || (other != node && !is_plain(model, other, true))) {
      return false;
    }
  }
  return true;
}

bool uses_class_as_value(Model& model) {
  if (!model.class_as_value) {
    model.class_as_value = find_class_as_value(model);
  }
  return *model.class_as_value || model.exposed.size() > 1;
}

bool is_annotation(Model& model, NodeId node) {
  return is_type_expression(model, node, kLongestAliasChain);
}

NodeId mapped_over(Model& model, NodeId id, const Symbol& symbol) {
  const Tree& tree = model.tree;
  const Node& parent = tree[tree[id].parent];
  const NodeId call = parent.kind == Kind::kKeyword ? parent.parent : tree[id].parent;
  if (!must_be_called(symbol.entries) || returns_of(symbol.entries) == Returns::kType ||
      tree[call].kind != Kind::kCall) {
    return kNoNode;
  }
  const CallSite site(tree, call);
  const auto calls = [&](std::string_view name) { return is_builtin(model, site.function, name); };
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
