// Recognises expressions that plainly make builtin values, such as list and dict displays.
#pragma once

#include <vector>

#include "analyzer/semantic/analysis_state.h"

namespace snipgate {

// The lists or dicts, written out in place, that a variable holds; none if it may hold others.
std::vector<NodeId> displays_in(AnalysisState& analysis, NodeId name);

// Whether the container that `origin` makes is a list.
bool makes_a_list(AnalysisState& analysis, NodeId origin);

// Whether an operator is sure to run only the interpreter's own code for this operand.
bool is_builtin_operand(AnalysisState& analysis, NodeId node);

}  // namespace snipgate
