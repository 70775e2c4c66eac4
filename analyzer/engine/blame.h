// Words a finding in an earlier cell as one about the new cell's statement that causes it.
#pragma once

#include "analyzer/engine/checked_cells.h"
#include "analyzer/source/span_finding.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

// `finding` lies in `earlier`. The result has a span in `tree`. With kNoNode for `statement`, the
// cell's inputs are the cause.
// `redefinable` says that the earlier code is a function that a new definition would end.
SpanFinding blame_on(const Tree& tree, NodeId statement, SpanFinding finding,
                     const CheckedCells& earlier, bool redefinable);

}  // namespace snipgate
