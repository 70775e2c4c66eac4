// Writes to library objects.
#pragma once

#include "analyzer/semantic/values.h"

namespace snipgate {

// Whether a kAttribute or kSubscript that is assigned to or deleted may belong to a library.
bool stores_to_library(AnalysisState& analysis, Values& values, NodeId target);

// Whether `name |= {...}` or its like may change a library's own container.
bool changes_library_in_place(AnalysisState& analysis, Values& values, NodeId name);

// Whether it may be a library's function that changes its first argument.
bool may_be_changing_function(Values& values, NodeId function);

// Whether the value of `node` is a library's own list, dict or other changeable value.
bool is_library_value(AnalysisState& analysis, Values& values, NodeId node);

}  // namespace snipgate
