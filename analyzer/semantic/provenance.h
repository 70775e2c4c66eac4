// Taint analysis: whether the snippet's results depend on its inputs.
#pragma once

#include <vector>

#include "analyzer/semantic/analysis_state.h"

namespace snipgate {

// Where each of `df` and `result` is assigned without depending on an input or a file. A snippet
// that assigns neither must read one somewhere. It errs towards finding a dependence.
std::vector<Span> find_results_without_input(AnalysisState& analysis);

}  // namespace snipgate
