// A policy's libraries as one interpreter has them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzer/policy/policy.h"
#include "snipgate/runner.h"

namespace snipgate {

// For telling a model what it can import, and never for a check: the policy without the missing
// libraries.
Policy as_installed(Policy policy, const Libraries& libraries);

// "null" if they are unknown.
std::string libraries_as_json(const std::optional<Libraries>& libraries);
// Unset for any other text.
std::optional<Libraries> libraries_from_json(std::string_view json);

}  // namespace snipgate
