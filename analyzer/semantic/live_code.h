// Which code of a session can still run, and so has to be read with each new cell.
#pragma once

#include <vector>

#include "analyzer/semantic/analysis_state.h"
#include "analyzer/semantic/cells.h"

namespace snipgate {

struct LiveCode {
  // The earlier cells' first, and children before their parent.
  std::vector<NodeId> nodes;
  // Named functions of earlier cells that the last one hands to code that we cannot follow.
  std::vector<NodeId> escaped;
};

// Also sets `analysis.live`.
LiveCode find_live_code(AnalysisState& analysis, const Cells& cells);

// Adds the deferred code among `live` that no earlier check has listed.
void list_deferred_code(AnalysisState& analysis, const Cells& cells, const LiveCode& live,
                        Lasting& lasting);

// Whether it is a fault that `variable` has no value at `use`. A later cell may still give one to a
// global that deferred code reads.
bool needs_a_value_now(AnalysisState& analysis, NodeId use, VariableId variable);

// Whether the node stands in a named function that no code mentions yet. That function is read
// again with the first cell that does.
bool is_never_called(AnalysisState& analysis, NodeId node);

// Whether the attribute stands in such a function, and is taken from a global that no cell has
// bound. Only the cell that binds it tells whether `json.load` is the module's member.
bool awaits_a_global(AnalysisState& analysis, NodeId attribute);

}  // namespace snipgate
