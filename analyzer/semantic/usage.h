// What the code around an expression does with its value.
#pragma once

#include "analyzer/semantic/analysis_state.h"
#include "analyzer/semantic/facts.h"

namespace snipgate {

Usage usage_of(AnalysisState& analysis, NodeId node);

// Whether the value is only compared, printed or asked for its name.
bool is_only_inspected(AnalysisState& analysis, NodeId node);

// Whether `node` is compared only with things that cannot keep it. A mapping's view can: the test
// `(x, 0) in view` may store x as a key.
bool is_compared_plainly(AnalysisState& analysis, NodeId node);

// Whether some class of a library is used as a value, or may be through an expression string.
bool uses_class_as_value(AnalysisState& analysis);

// Whether the node is an annotation or a type alias, or a plain part of one: `list[int] | None`.
bool is_annotation(AnalysisState& analysis, NodeId node);

// For `f` in `map(f, names)` or `sorted(names, key=f)`, the names; otherwise kNoNode.
NodeId mapped_over(AnalysisState& analysis, NodeId id, const Symbol& symbol);

}  // namespace snipgate
