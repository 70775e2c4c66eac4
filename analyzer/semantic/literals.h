// Counts the data that is typed into a snippet. The rule's page gives the definition.
#pragma once

#include "analyzer/semantic/facts.h"
#include "analyzer/semantic/values.h"

namespace snipgate {

Literals count_literals(AnalysisState& analysis, Values& values);

}  // namespace snipgate
