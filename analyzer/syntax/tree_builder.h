// The only way to make a Tree.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/syntax/tree.h"

namespace snipgate {

class TreeBuilder {
 public:
  explicit TreeBuilder(std::size_t expected_nodes) {
    tree_.nodes_.reserve(expected_nodes);
    growth_.reserve(expected_nodes);
  }

  // The reference lasts until the next `add`.
  Node& operator[](NodeId id) { return tree_.nodes_[id]; }
  const Tree& tree() const { return tree_; }

  NodeId add(Kind kind, Span span) {
    tree_.nodes_.push_back({.kind = kind, .span = span});
    growth_.emplace_back();
    return tree_.size() - 1;
  }

  // Gives the copy's root. Its spans are moved by `shift`, and its texts stay those of `other`.
  NodeId add_copy(const Tree& other, std::uint32_t shift) {
    const NodeId first = tree_.size();
    const auto moved = [first](NodeId id) { return id == kNoNode ? id : first + id; };
    for (Node node : other.nodes_) {
      node.parent = moved(node.parent);
      node.first_child = moved(node.first_child);
      node.next_sibling = moved(node.next_sibling);
      node.span = {node.span.begin + shift, node.span.end + shift};
      node.name_span = {node.name_span.begin + shift, node.name_span.end + shift};
      tree_.nodes_.push_back(node);
    }
    growth_.resize(tree_.size());
    return moved(other.root());
  }

  // `child` already has all of its own children.
  void append(NodeId parent, Role role, NodeId child) {
    (*this)[child].parent = parent;
    (*this)[child].role = role;
    Growth& growth = growth_[parent];
    (growth.last_child == kNoNode ? (*this)[parent].first_child
                                  : (*this)[growth.last_child].next_sibling) = child;
    growth.last_child = child;
    growth.height = std::max(growth.height, growth_[child].height + 1);
  }

  // The number of nodes on the longest way down from this one.
  std::size_t height(NodeId id) const { return growth_[id].height; }

  // The view lasts as long as the tree.
  std::string_view keep(std::string text) { return tree_.texts_.emplace_back(std::move(text)); }

  Tree finish(NodeId root) && {
    for (Node& node : tree_.nodes_) {
      if (node.name_span == Span{}) {
        node.name_span = node.span;
      }
    }
    tree_.root_ = root;
    return std::move(tree_);
  }

 private:
  struct Growth {
    NodeId last_child = kNoNode;
    std::uint32_t height = 1;
  };

  Tree tree_;
  std::vector<Growth> growth_;
};

}  // namespace snipgate
