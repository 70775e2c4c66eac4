#include "analyzer/semantic/class_only_members.h"

#include "analyzer/policy/dotted_path.h"
#include "analyzer/semantic/call_site.h"
#include "analyzer/semantic/methods.h"

namespace snipgate {
namespace {

// Whether an enumeration is sure to make a member of it, and not a method.
bool is_data(AnalysisState& analysis, NodeId value, std::string_view library) {
  const Tree& tree = analysis.tree;
  switch (tree[value].kind) {
    case Kind::kString:
    case Kind::kBytes:
    case Kind::kInteger:
    case Kind::kFloat:
    case Kind::kTrue:
    case Kind::kFalse:
    case Kind::kNone:
    case Kind::kTuple:
    case Kind::kList:
    case Kind::kDict:
      return true;
    case Kind::kUnaryOp:
    case Kind::kBinOp:
      for (const NodeId operand : tree.children(value)) {
        if (tree[operand].kind != Kind::kInteger && tree[operand].kind != Kind::kFloat) {
          return false;
        }
      }
      return true;
    case Kind::kCall:
      return tree[tree[value].first_child].next_sibling == kNoNode &&
             analysis.symbols.is_surely(tree[value].first_child, [library](const Symbol& it) {
               return it.kind == SymbolKind::kClass && root_of(it.path) == library;
             });
    default:
      return false;
  }
}

// An enumeration without members can be called to make a class from a dict.
bool has_a_member(AnalysisState& analysis, NodeId definition, std::string_view library) {
  const Tree& tree = analysis.tree;
  // A private variable can list names that are not to become members.
  if (analysis.families.with_private_variables.contains(definition)) {
    return false;
  }
  bool found = false;
  for (const NodeId statement : tree.children(definition, Role::kBody)) {
    if (!analysis.budget.spend()) {
      return false;
    }
    const Kind kind = tree[statement].kind;
    const NodeId value = kind == Kind::kAssign || kind == Kind::kAnnAssign
                             ? tree.child(statement, Role::kValue)
                             : kNoNode;
    const NodeId target = tree[statement].first_child;
    found = found || (value != kNoNode && tree[target].kind == Kind::kName &&
                      is_data(analysis, value, library) &&
                      analysis.scopes.in_class_body(analysis.scopes.bound_by(target)));
  }
  return found;
}

// Its decorator takes the fields away before anything else can see them.
bool is_field_of_a_record(AnalysisState& analysis, NodeId call) {
  const Tree& tree = analysis.tree;
  const NodeId statement = tree[call].parent;
  const NodeId definition = tree[statement].parent;
  if (tree[statement].kind != Kind::kAnnAssign || tree[call].role != Role::kValue ||
      tree[definition].kind != Kind::kClassDef) {
    return false;
  }
  const VariableId field = analysis.scopes.bound_by(tree[statement].first_child);
  return field != kNoVariable && analysis.scopes.in_class_body(field) &&
         analysis.scopes.variable(field).uses.empty() && !analysis.exposed.contains(field) &&
         tree[tree[definition].first_child].role == Role::kDecorator &&
         analysis.families.of(definition).is_plain();
}

}  // namespace

bool declares(AnalysisState& analysis, NodeId node, const Symbol& symbol) {
  const Entries& entries = symbol.entries;
  const Tree& tree = analysis.tree;
  const NodeId call = call_of(tree, node);
  const Node& whole = tree[call != kNoNode ? call : node];
  const bool in_header = tree[whole.parent].kind == Kind::kClassDef;
  if (has_class_use(entries, ClassUse::kBase)) {
    return in_header && tree[node].role == Role::kArgument &&
           has_a_member(analysis, whole.parent, root_of(symbol.path));
  }
  if (has_class_use(entries, ClassUse::kDecorator)) {
    const bool only_options = call == kNoNode || (CallSite(tree, call).positional.empty() &&
                                                  CallSite(tree, call).unplaced.empty());
    return in_header && whole.role == Role::kDecorator && only_options &&
           analysis.families.of(whole.parent).is_plain();
  }
  return has_class_use(entries, ClassUse::kField) && call != kNoNode &&
         is_field_of_a_record(analysis, call);
}

bool declares_plain_slots(const Tree& tree, NodeId name) {
  const NodeId statement = tree[name].parent;
  const NodeId value = tree[name].next_sibling;
  if (tree[statement].kind != Kind::kAssign || tree[statement].first_child != name ||
      tree[value].role != Role::kValue) {
    return false;
  }
  const auto is_plain = [&tree](NodeId slot) {
    return tree[slot].kind == Kind::kString && !tree[slot].inexact &&
           !tree[slot].text.ends_with("__");
  };
  if (tree[value].kind != Kind::kTuple && tree[value].kind != Kind::kList) {
    return is_plain(value);
  }
  for (const NodeId slot : tree.children(value)) {
    if (!is_plain(slot)) {
      return false;
    }
  }
  return true;
}

bool is_made_for_classes(const AnalysisState& analysis, const Symbol& symbol) {
  return analysis.policy.classes && std::ranges::any_of(symbol.entries, [](const Entry* entry) {
           return entry->class_use != ClassUse::kNone;
         });
}

}  // namespace snipgate
