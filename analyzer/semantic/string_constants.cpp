#include "analyzer/semantic/string_constants.h"

namespace snipgate {

std::vector<TextUse> find_texts(AnalysisState& analysis, Values& values) {
  const Tree& tree = analysis.tree;
  constexpr std::size_t kBytesAStep = 16;
  std::vector<TextUse> texts;
  for (NodeId id = 0; id < tree.size(); ++id) {
    const Kind kind = tree[id].kind;
    const bool whole = id != tree.root() && tree[tree[id].parent].op != Op::kAdd;
    if (kind != Kind::kString && kind != Kind::kBytes &&
        !(whole && (kind == Kind::kBinOp || kind == Kind::kJoinedStr || kind == Kind::kCall))) {
      continue;
    }
    if (!analysis.is_live(id)) {
      continue;
    }
    for (const Value& value : values.of(id)) {
      if (!value.text.empty() && analysis.budget.spend(value.text.size() / kBytesAStep)) {
        texts.push_back({tree[id].span, std::string(value.text)});
      }
    }
  }
  return texts;
}

}  // namespace snipgate
