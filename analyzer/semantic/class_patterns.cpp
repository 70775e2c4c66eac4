#include "analyzer/semantic/class_patterns.h"

#include <algorithm>

namespace snipgate {

void find_open_patterns(AnalysisState& analysis, Facts& facts) {
  if (analysis.families.all.empty() ||
      std::ranges::none_of(facts.attributes,
                           [](const AttributeUse& use) { return use.name == "register"; })) {
    return;
  }
  const Tree& tree = analysis.tree;
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (tree[id].kind != Kind::kMatchClass) {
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
