#include "analyzer/semantic/private_names.h"

#include <string_view>
#include <unordered_set>

#include "analyzer/semantic/methods.h"

namespace snipgate {
namespace {

bool is_special_name(std::string_view name) {
  return name.starts_with("__") && name.ends_with("__");
}

// A named tuple calls a field `_1` if its label is no identifier.
bool is_numbered_field(std::string_view name) {
  return name.size() > 1 && name.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

bool is_first_parameter(AnalysisState& analysis, NodeId name) {
  return name != kNoNode && receiver_named(analysis, name).kind != Receives::kAnything;
}

}  // namespace

bool is_on_own_object(AnalysisState& analysis, NodeId attribute) {
  const Tree& tree = analysis.tree;
  const Node& node = tree[attribute];
  const Node& owner = tree[node.first_child];
  const bool own = is_first_parameter(analysis, node.first_child) ||
                   (owner.kind == Kind::kCall && is_builtin(analysis, owner.first_child, "super"));
  if (!is_special_name(node.text)) {
    return own;
  }
  // `object.__setattr__(self, ...)`.
  const bool passed =
      node.role == Role::kFunction && is_first_parameter(analysis, node.next_sibling);
  return (own && node.text == "__class__") ||
         ((own || passed) && analysis.policy.permits_special_method(node.text));
}

void mark_defined_attributes(const AnalysisState& analysis, Facts& facts) {
  const Tree& tree = analysis.tree;
  std::unordered_set<std::string_view> defined = analysis.families.class_variables;
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (tree[id].kind == Kind::kAttribute && tree[id].context == Context::kStore &&
        !is_special_name(tree[id].text)) {
      defined.insert(tree[id].text);
    }
  }
  for (AttributeUse& use : facts.attributes) {
    const bool definable =
        !is_special_name(use.name) || analysis.policy.permits_special_method(use.name);
    use.own = use.own || is_numbered_field(use.name) || (definable && defined.contains(use.name));
  }
}

}  // namespace snipgate
