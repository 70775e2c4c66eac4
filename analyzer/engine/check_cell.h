// Checks a cell against the cells that ran before it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzer/engine/check.h"
#include "analyzer/source/source.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

// `tree` was parsed from `source`, and `options` have a history. Every finding points into
// `source`.
Checked check_cell(const Source& source, Tree tree, const SourceOptions& reading,
                   const Policy& policy, std::span<const Rule> rules, const CheckOptions& options);

}  // namespace snipgate
