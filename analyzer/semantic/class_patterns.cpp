#include "analyzer/semantic/class_patterns.h"

#include <algorithm>

namespace snipgate {

bool uses_register(const Facts& facts) {
  return std::ranges::any_of(facts.attributes,
                             [](const AttributeUse& use) { return use.name == "register"; });
}

void find_open_patterns(AnalysisState& analysis, Facts& facts) {
  const Tree& tree = analysis.tree;
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (tree[id].kind != Kind::kMatchClass || !analysis.is_live(id)) {
      continue;
    }
    const NodeId first = tree.child(id, Role::kPattern);
    if (first != kNoNode && tree[first].kind != Kind::kMatchKeyword &&
        !analysis.symbols.is_surely(tree[id].first_child, [](const Symbol& symbol) {
          return symbol.kind == SymbolKind::kClass;
        })) {
      facts.constructs.push_back({tree[id].span, ConstructKind::kOpenPattern});
    }
  }
}

}  // namespace snipgate
