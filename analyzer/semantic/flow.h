// Escape analysis: follows where a container or a function goes once it is made.
#pragma once

#include <functional>
#include <vector>

#include "analyzer/semantic/analysis_state.h"
#include "analyzer/semantic/value.h"

namespace snipgate {

struct Flow {
  // It reaches code that we cannot see, which may change or call it.
  bool escapes = false;
  // For a function: its kCall nodes, and the definitions that it decorates.
  std::vector<NodeId> calls;
  // For a container: the expressions appended to it, the kSubscript targets stored into it, and
  // the calls of its `update` and `extend`.
  std::vector<NodeId> appended;
  std::vector<NodeId> stores;
  std::vector<NodeId> merges;
};

// The values that an expression may have.
using ValuesOf = std::function<const ValueSet&(NodeId)>;

// `origin` is an expression that makes a list, set or dict.
Flow follow_container(AnalysisState& analysis, NodeId origin, const ValuesOf& values_of);
// `origin` is a kFunctionDef or a kLambda.
Flow follow_function(AnalysisState& analysis, NodeId origin, const ValuesOf& values_of);

}  // namespace snipgate
