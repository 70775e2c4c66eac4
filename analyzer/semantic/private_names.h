// The private attributes that a dynamic policy takes for the snippet's own.
#pragma once

#include "analyzer/semantic/analysis_state.h"
#include "analyzer/semantic/facts.h"

namespace snipgate {

// Whether a method takes this kAttribute from its own object or class, or from a base.
bool is_on_own_object(AnalysisState& analysis, NodeId attribute);

// Sets `own` for every use of a name that the code defines, whatever the receiver.
void mark_defined_attributes(const AnalysisState& analysis, Facts& facts);

}  // namespace snipgate
