// Methods, and what their first parameter and `super()` stand for.
#pragma once

#include <cstdint>
#include <vector>

#include "analyzer/semantic/analysis_state.h"

namespace snipgate {

enum class Receives : std::uint8_t { kAnything, kInstance, kClass };

struct Receiver {
  Receives kind = Receives::kAnything;
  // The kClassDef of the method.
  NodeId definition = kNoNode;
};

// What Python passes first to this kFunctionDef or kLambda when it is called as a method.
Receiver receiver_of(AnalysisState& analysis, NodeId function);

// The same for a kName that can only be such a first parameter.
Receiver receiver_named(AnalysisState& analysis, NodeId name);

// The kClassDef whose method calls `super()` or `super(C, self)` here, or kNoNode.
NodeId class_of_super(AnalysisState& analysis, NodeId call);

// The kClassDefs that a kName can only mean: one, or one from each cell that defines it again.
std::vector<NodeId> classes_named(const AnalysisState& analysis, NodeId name);

// The first of them, or kNoNode. As a base or the owner of a method, they are all one family.
NodeId class_named(const AnalysisState& analysis, NodeId name);

// Whether `node` can only mean this one of Python's builtins.
bool is_builtin(AnalysisState& analysis, NodeId node, std::string_view name);

// Whether a decorator, called or not, is a library member that is made for this use.
bool is_decorator_for(AnalysisState& analysis, NodeId decorator, ClassUse use);

}  // namespace snipgate
