// Reads each node of the code that is to be judged, and records what it does.
#pragma once

#include <optional>

#include "analyzer/semantic/analysis_state.h"
#include "analyzer/semantic/cells.h"
#include "analyzer/semantic/facts.h"

namespace snipgate {

// Both give nothing if they had to add to `analysis.exposed`, and are then called again.
std::optional<Facts> collect_facts(AnalysisState& analysis);
// `lasting` gets what `cells.earlier` lacks, but for the exposed variables and the steps.
std::optional<Facts> collect_facts(AnalysisState& analysis, const Cells& cells, Lasting& lasting);

}  // namespace snipgate
