// Which entries of the tables hold for an attribute, given what is known of its receiver.
#pragma once

#include "analyzer/semantic/values.h"

namespace snipgate {

// Whether every possible receiver is, or is taken for, one that the entry's `not_on` names.
bool are_exempt(AnalysisState& analysis, const ValueSet& owners, const Entry& entry);

Entries entries_for_attribute(AnalysisState& analysis, Values& values, NodeId attribute);

// Whether a private attribute is one that the snippet's own class defines, on that class's object.
bool is_own_attribute(AnalysisState& analysis, Values& values, NodeId attribute);

}  // namespace snipgate
