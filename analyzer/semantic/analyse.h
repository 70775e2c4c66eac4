// Turns a syntax tree into the facts that rules read.
#pragma once

#include <string>
#include <vector>

#include "analyzer/policy/policy.h"
#include "analyzer/semantic/cells.h"
#include "analyzer/semantic/facts.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

// `inputs` are the variables that the host predefines, and `functions` those of them that it
// binds to functions.
Facts analyse(const Tree& tree, const Policy& policy, const std::vector<std::string>& inputs,
              const std::vector<std::string>& functions);

// `tree` joins the cells. The facts are those of the last one, and of the earlier code that can
// still act. `lasting` gets what the checks of later cells need in addition to `cells.earlier`.
Facts analyse_cell(const Tree& tree, const Policy& policy, const Cells& cells, Lasting& lasting);

}  // namespace snipgate
