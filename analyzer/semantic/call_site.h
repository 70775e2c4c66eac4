// The arguments of a call, and which parameter each one fills.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/syntax/tree.h"

namespace snipgate {

struct CallSite {
  CallSite(const Tree& tree, NodeId call) : function(tree.child(call, Role::kFunction)) {
    for (const NodeId argument : tree.children(call, Role::kArgument)) {
      const Kind kind = tree[argument].kind;
      if (kind == Kind::kKeyword) {
        keywords.push_back(argument);
      } else if (kind == Kind::kDoubleStarred) {
        mappings.push_back(argument);
      } else if (kind == Kind::kStarred || !unplaced.empty()) {
        unplaced.push_back(argument);
      } else {
        positional.push_back(argument);
      }
    }
  }

  // The expression that is passed at this position or under this name, or kNoNode.
  NodeId find(const Tree& tree, std::optional<std::size_t> position, std::string_view name) const {
    if (position && *position < positional.size()) {
      return positional[*position];
    }
    for (const NodeId keyword : keywords) {
      if (tree[keyword].text == name) {
        return tree[keyword].first_child;
      }
    }
    return kNoNode;
  }

  // The expression that fills a kParameter of the function that is called, or kNoNode.
  NodeId find(const Tree& tree, NodeId parameter) const {
    const Node& node = tree[parameter];
    if (node.parameter == ParameterKind::kStar || node.parameter == ParameterKind::kDoubleStar) {
      return kNoNode;
    }
    std::size_t position = 0;
    for (const NodeId other : tree.children(node.parent, Role::kParameter)) {
      if (other == parameter) {
        break;
      }
      ++position;
    }
    return find(
        tree,
        node.parameter == ParameterKind::kKeywordOnly ? std::nullopt : std::optional(position),
        node.parameter == ParameterKind::kPositionalOnly ? "" : node.text);
  }

  bool unpacks() const { return !unplaced.empty() || !mappings.empty(); }
  bool only_positional() const { return !unpacks() && keywords.empty(); }

  NodeId function;
  std::vector<NodeId> positional;
  // From the first kStarred on, positions are unknown.
  std::vector<NodeId> unplaced;
  // kKeyword nodes.
  std::vector<NodeId> keywords;
  // kDoubleStarred nodes.
  std::vector<NodeId> mappings;
};

// The kCall of which `node` is the function, or kNoNode.
inline NodeId call_of(const Tree& tree, NodeId node) {
  return tree[node].role == Role::kFunction ? tree[node].parent : kNoNode;
}

}  // namespace snipgate
