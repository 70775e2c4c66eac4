#include "analyzer/engine/blame.h"

#include <fmt/format.h>

#include <optional>
#include <string_view>
#include <unordered_set>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/source/lines.h"

namespace snipgate {
namespace {

bool lies_in(Span inner, Span outer) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

std::unordered_set<std::string_view> names_read_in(const Tree& tree, Span span) {
  std::unordered_set<std::string_view> names;
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (tree[id].kind == Kind::kName && tree[id].context == Context::kLoad &&
        lies_in(tree[id].span, span)) {
      names.insert(tree[id].text);
    }
  }
  return names;
}

// The first place under `id` that binds or deletes a global with one of these names.
std::optional<Span> binding_among(const Tree& tree, NodeId id,
                                  const std::unordered_set<std::string_view>& names) {
  const Node& node = tree[id];
  const bool defines = node.kind == Kind::kFunctionDef || node.kind == Kind::kClassDef;
  const bool binds = defines || (node.kind == Kind::kName && node.context != Context::kLoad) ||
                     (node.kind == Kind::kAlias && node.first_child == kNoNode);
  if (binds && names.contains(root_of(node.text))) {
    return node.name_span;
  }
  if (defines || node.kind == Kind::kComprehension) {
    return std::nullopt;
  }
  for (const NodeId child : tree.children(id)) {
    if (const std::optional<Span> found = binding_among(tree, child, names)) {
      return found;
    }
  }
  return std::nullopt;
}

Span statement_around(const Tree& tree, Span span) {
  for (const NodeId statement : tree.children(tree.root())) {
    if (lies_in(span, tree[statement].span)) {
      return tree[statement].span;
    }
  }
  return span;
}

}  // namespace

SpanFinding blame_on(const Tree& tree, NodeId statement, SpanFinding finding,
                     const CheckedCells& earlier, bool redefinable) {
  const Span there{finding.span.begin - earlier.begin, finding.span.end - earlier.begin};
  const std::uint32_t line = Lines(earlier.text).position(there.begin).line;
  const auto word = [&](Span span, std::string_view cause, std::string_view hint) {
    finding.span = span;
    finding.message = fmt::format("{} line {} of an earlier cell would be refused: {}", cause, line,
                                  finding.message);
    finding.hint = hint;
    return finding;
  };
  if (statement == kNoNode) {
    return word(
        {}, "A variable that was supplied with this cell replaces a name, and with it",
        redefinable
            ? "It must be supplied under another name, or the earlier function defined again."
            : "It must be supplied under another name.");
  }
  for (const Span span : {there, statement_around(earlier.tree, there)}) {
    if (const auto binding = binding_among(tree, statement, names_read_in(earlier.tree, span))) {
      return word(
          *binding, "Earlier code can still read this name, and after this change",
          fmt::format(
              "Use another name here (for an import, `import ... as ...`){}.",
              redefinable ? ", or first define the earlier function again without it" : ""));
    }
  }
  return word(tree[statement].span, "Earlier code can still act, and with this statement",
              finding.hint + " Or leave what that code uses as it is, and work on a copy.");
}

}  // namespace snipgate
