// Library members that are harmless in one place of a class statement, and nowhere else.
#pragma once

#include "analyzer/semantic/model.h"

namespace snipgate {

// Whether the mention `node` of a member with these entries stands in the place that it is made
// for.
bool declares(Model& model, NodeId node, const Entries& entries);

}  // namespace snipgate
