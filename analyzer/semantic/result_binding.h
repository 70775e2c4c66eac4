// Whether a snippet leaves its result in a global.
#pragma once

#include <string_view>

#include "analyzer/semantic/analysis_state.h"
#include "analyzer/semantic/facts.h"

namespace snipgate {

ResultBinding find_result_binding(const AnalysisState& analysis, std::string_view name);

}  // namespace snipgate
