// Tells a model that reached for a package manager or a shell what it has to work with.
#pragma once

#include <vector>

#include "analyzer/policy/policy.h"
#include "executor/runtime/runtime.h"
#include "snipgate/finding.h"

namespace snipgate {

bool needs_installed_libraries(const std::vector<Finding>& findings);

// The check knows only what the policy allows. In the hints on magics, this puts what is also
// installed in its place.
void name_installed_libraries(std::vector<Finding>& findings, const Policy& policy,
                              const executor::Runtime& runtime);

}  // namespace snipgate
