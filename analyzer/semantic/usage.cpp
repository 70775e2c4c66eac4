#include "analyzer/semantic/usage.h"

namespace snipgate {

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
    case Kind::kCall: {
      const NodeId function = tree[parent].first_child;
      const bool formats = tree[function].kind == Kind::kAttribute &&
                           tree[function].text == "format" &&
                           tree[tree[function].first_child].kind == Kind::kString;
      return node != function &&
             (formats || model.symbols.is_surely(function, [](const Symbol& symbol) {
               return any_has(symbol.entries, &Entry::inspects);
             }));
    }
    default:
      return false;
  }
}

bool is_annotation(Model& model, NodeId node) {
  const Tree& tree = model.tree;
  for (; tree[node].role != Role::kAnnotation; node = tree[node].parent) {
    const Node& parent = tree[tree[node].parent];
    const bool generic =
        parent.kind == Kind::kSubscript &&
        model.symbols.is_surely(parent.first_child, [](const Symbol&) { return true; });
    if (!generic && parent.kind != Kind::kTuple && parent.kind != Kind::kList &&
        !(parent.kind == Kind::kBinOp && parent.op == Op::kBitOr)) {
      return false;
    }
  }
  return true;
}

}  // namespace snipgate
