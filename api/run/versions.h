// What a runtime has of a policy's libraries, and in which versions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/policy.h"
#include "executor/runtime/runtime.h"
#include "snipgate/runner.h"

namespace snipgate {

// Whether the package of a dotted path can be imported there.
bool has_module(const executor::Runtime& runtime, std::string_view path);

// In the order in which the policy allows them.
Libraries libraries_of(const Policy& policy, const executor::Runtime& runtime);

// "Python 3.11.2, numpy 1.24.2, pandas 1.5.3", with those of `names` that are installed.
std::string versions_of(const executor::Runtime& runtime, const std::vector<std::string>& names);
// With the libraries of every built-in profile.
std::string versions_of(const executor::Runtime& runtime);

}  // namespace snipgate
