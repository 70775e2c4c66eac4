#include "analyzer/semantic/declarations.h"

#include "analyzer/semantic/call_site.h"
#include "analyzer/semantic/methods.h"

namespace snipgate {
namespace {

// An enumeration without members can be called to make a class from a dict.
bool has_a_member(Model& model, NodeId definition) {
  const Tree& tree = model.tree;
  bool found = false;
  for (const NodeId statement : tree.children(definition, Role::kBody)) {
    const NodeId target = tree[statement].first_child;
    if (tree[statement].kind != Kind::kAssign || tree[target].kind != Kind::kName) {
      continue;
    }
    if (tree[target].text.starts_with('_')) {
      return false;
    }
    const Node& value = tree[tree.child(statement, Role::kValue)];
    const bool data =
        value.kind == Kind::kString || value.kind == Kind::kInteger || value.kind == Kind::kFloat ||
        value.kind == Kind::kTuple || value.kind == Kind::kUnaryOp ||
        (value.kind == Kind::kCall && tree[value.first_child].next_sibling == kNoNode &&
         model.symbols.is_surely(value.first_child, [](const Symbol& it) {
           return it.kind == SymbolKind::kClass && !it.builtin;
         }));
    found = found || (data && model.scopes.in_class_body(model.scopes.bound_by(target)));
  }
  return found;
}

// Its decorator takes the fields away before anything else can see them.
bool is_field_of_a_record(Model& model, NodeId call) {
  const Tree& tree = model.tree;
  const NodeId statement = tree[call].parent;
  const NodeId definition = tree[statement].parent;
  if (tree[statement].kind != Kind::kAnnAssign || tree[call].role != Role::kValue ||
      tree[definition].kind != Kind::kClassDef) {
    return false;
  }
  const VariableId field = model.scopes.bound_by(tree[statement].first_child);
  return field != kNoVariable && model.scopes.in_class_body(field) &&
         model.scopes.variable(field).uses.empty() && !model.exposed.contains(field) &&
         tree[tree[definition].first_child].role == Role::kDecorator &&
         model.families.of(definition).is_plain();
}

}  // namespace

bool declares(Model& model, NodeId node, const Entries& entries) {
  const Tree& tree = model.tree;
  const NodeId call = call_of(tree, node);
  const Node& whole = tree[call != kNoNode ? call : node];
  const bool in_header = tree[whole.parent].kind == Kind::kClassDef;
  if (has_class_use(entries, ClassUse::kBase)) {
    return in_header && tree[node].role == Role::kArgument && has_a_member(model, whole.parent);
  }
  if (has_class_use(entries, ClassUse::kDecorator)) {
    const bool only_options = call == kNoNode || (CallSite(tree, call).positional.empty() &&
                                                  CallSite(tree, call).unplaced.empty());
    return in_header && whole.role == Role::kDecorator && only_options &&
           model.families.of(whole.parent).is_plain();
  }
  return has_class_use(entries, ClassUse::kField) && call != kNoNode &&
         is_field_of_a_record(model, call);
}

bool is_made_for_classes(const Model& model, const Symbol& symbol) {
  return model.policy.classes &&
         std::any_of(symbol.entries.begin(), symbol.entries.end(),
                     [](const Entry* entry) { return entry->class_use != ClassUse::kNone; });
}

}  // namespace snipgate
