// The texts that a snippet spells out, in one constant or in several.
#pragma once

#include <vector>

#include "analyzer/semantic/facts.h"
#include "analyzer/semantic/values.h"

namespace snipgate {

std::vector<TextUse> find_texts(AnalysisState& analysis, Values& values);

}  // namespace snipgate
