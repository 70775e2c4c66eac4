// Recognises expressions that plainly make builtin values, such as list and dict displays.
#pragma once

#include <vector>

#include "analyzer/semantic/model.h"

namespace snipgate {

// The lists or dicts, written out in place, that a variable holds; none if it may hold others.
std::vector<NodeId> displays_in(Model& model, NodeId name);

// Whether the container that `origin` makes is a list.
bool makes_a_list(Model& model, NodeId origin);

// Whether an operator is sure to run only the interpreter's own code for this operand.
bool is_builtin_operand(Model& model, NodeId node);

}  // namespace snipgate
