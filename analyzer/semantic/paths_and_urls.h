// Paths and URLs, as far as a snippet writes them out.
#pragma once

#include "analyzer/semantic/facts.h"
#include "analyzer/semantic/values.h"

namespace snipgate {

// Each records what it finds among the values, and among the elements of containers. A computed
// location is left to the sandbox.
void read_paths(const ValueSet& values, Span span, Budget& budget, Facts& facts);
void read_urls(const ValueSet& values, Span span, Facts& facts);

// The operands of `/`, which joins paths. With `only_literals`, no variable is followed.
void read_joined_paths(AnalysisState& analysis, Values& values, bool only_literals, Facts& facts);

}  // namespace snipgate
