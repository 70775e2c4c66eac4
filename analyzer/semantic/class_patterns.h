// Class patterns that read attributes without naming them.
#pragma once

#include "analyzer/semantic/analysis_state.h"
#include "analyzer/semantic/facts.h"

namespace snipgate {

// `facts.attributes` must be complete.
bool uses_register(const Facts& facts);

// A positional pattern reads its class's fields. Through `register`, an abstract class matches any
// object, and then they are that object's attributes.
void find_open_patterns(AnalysisState& analysis, Facts& facts);

}  // namespace snipgate
