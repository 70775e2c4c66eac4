// Makes sample texts that a regular expression matches.
#pragma once

#include <string>
#include <vector>

#include "analyzer/policy/pattern.h"

namespace snipgate::diff {

// A few short ones, each confirmed by RE2. There may be none.
std::vector<std::string> samples_of(const Pattern& pattern);

}  // namespace snipgate::diff
