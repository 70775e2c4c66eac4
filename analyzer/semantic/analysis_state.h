// The state that all analyses of one snippet share.
#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "analyzer/policy/policy.h"
#include "analyzer/semantic/budget.h"
#include "analyzer/semantic/families.h"
#include "analyzer/semantic/scopes.h"
#include "analyzer/semantic/symbols.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

struct AnalysisState {
  const Tree& tree;
  const Policy& policy;
  const Scopes& scopes;
  Symbols& symbols;
  Budget& budget;
  // Names that the snippet may have put on an object of its own. A method of such a name is not
  // taken to be a library's.
  std::unordered_set<std::string_view> shadowed;
  // Variables that an expression string names: their values go where we cannot follow.
  std::unordered_set<VariableId> exposed;
  Families families;
  // The functions and lambdas that hold a `yield`.
  std::unordered_set<NodeId> generators;
  // Whether a library's class is used as a value, once that has been looked for.
  std::optional<bool> class_as_value;
  // Some class defines `|`, so what stands beside one in an annotation may be handed to it.
  bool defines_union = false;
  // For each node of a session, whether it is still to be judged. Empty for a snippet.
  std::vector<bool> live;

  bool is_live(NodeId node) const { return live.empty() || live[node]; }
};

}  // namespace snipgate
