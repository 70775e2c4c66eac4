#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "analyzer/syntax/checks.h"

namespace snipgate {
namespace {

// Without barry_as_FLUFL, which changes the grammar.
constexpr auto kFutures = std::to_array<std::string_view>(
    {"absolute_import", "annotations", "division", "generator_stop", "generators", "nested_scopes",
     "print_function", "unicode_literals", "with_statement"});

bool is_future_import(const Node& node, int python) {
  if (node.kind != Kind::kImportFrom) {
    return false;
  }
  // Before 3.13, CPython ignores the dots of a relative import here.
  const std::size_t dots = python < 13 ? node.text.find_first_not_of('.') : 0;
  return node.text.substr(std::min(dots, node.text.size())) == "__future__";
}

std::vector<NodeId> leading_futures(const Tree& tree, int python) {
  NodeId at = tree[tree.root()].first_child;
  if (at != kNoNode && tree[at].kind == Kind::kExpression &&
      tree[tree[at].first_child].kind == Kind::kString) {
    at = tree[at].next_sibling;
  }
  std::vector<NodeId> imports;
  for (; at != kNoNode && is_future_import(tree[at], python); at = tree[at].next_sibling) {
    imports.push_back(at);
  }
  return imports;
}

}  // namespace

std::optional<SpanFinding> check_futures(const Tree& tree, int python) {
  std::uint32_t end = 0;
  for (const NodeId statement : leading_futures(tree, python)) {
    end = tree[statement].span.end;
    for (const NodeId alias : tree.children(statement)) {
      if (std::ranges::find(kFutures, tree[alias].text) == kFutures.end()) {
        return make_finding(
            tree[python < 13 ? statement : alias].span,
            {"This is not a supported `__future__` feature.", "Remove the import."});
      }
    }
  }
  std::optional<Span> late;
  for (NodeId id = 0; id < tree.size(); ++id) {
    const Node& node = tree[id];
    if (is_future_import(node, python) && node.span.end > end && (!late || node.span < *late)) {
      late = node.span;
    }
  }
  if (late) {
    return make_finding(*late, {"A `from __future__` import must come before all other statements.",
                                "Move it to the top of the file, or remove it."});
  }
  return std::nullopt;
}

bool imports_future_annotations(const Tree& tree, int python) {
  for (const NodeId statement : leading_futures(tree, python)) {
    for (const NodeId alias : tree.children(statement)) {
      if (tree[alias].text == "annotations") {
        return true;
      }
    }
  }
  return false;
}

}  // namespace snipgate
