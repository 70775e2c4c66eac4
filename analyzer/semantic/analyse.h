// Turns a syntax tree into the facts that rules read.
#pragma once

#include <string>
#include <vector>

#include "analyzer/policy/policy.h"
#include "analyzer/semantic/facts.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

// `inputs` are the variables that the host predefines.
Facts analyse(const Tree& tree, const Policy& policy, const std::vector<std::string>& inputs);

}  // namespace snipgate
