// Library members that are harmless in one place of a class statement, and nowhere else.
#pragma once

#include "analyzer/semantic/analysis_state.h"

namespace snipgate {

// Whether the mention `node` of a member stands in the place that it is made for.
bool declares(AnalysisState& analysis, NodeId node, const Symbol& symbol);

// Whether this mention of `__slots__` sets it to constant names that are not special. Copying an
// object fetches whatever attributes it names.
bool declares_plain_slots(const Tree& tree, NodeId name);

// Whether the member is such a one, under a policy that has classes.
bool is_made_for_classes(const AnalysisState& analysis, const Symbol& symbol);

}  // namespace snipgate
