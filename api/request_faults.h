// Holds a request against the snippet that was approved.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/policy/policy.h"
#include "snipgate/runner.h"

namespace snipgate {

// `declared` are the inputs that the check assumed. The verdict holds only if exactly those exist.
std::optional<RunError> fault_in_request(const RunRequest& request,
                                         const std::vector<std::string>& declared,
                                         const Policy& policy);

}  // namespace snipgate
