// Where a container or a function goes once it is made.
#pragma once

#include <vector>

#include "analyzer/semantic/model.h"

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

// `origin` is an expression that makes a list, set or dict.
Flow follow_container(Model& model, NodeId origin);
// `origin` is a kFunctionDef or a kLambda.
Flow follow_function(Model& model, NodeId origin);

}  // namespace snipgate
