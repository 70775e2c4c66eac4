// Holds the members and modules that a policy names against the tables.
#pragma once

#include <optional>
#include <string>

#include "analyzer/policy/policy.h"

namespace snipgate {

// Works out what `members.allow` and `members.deny` come to. An entry that could never match is an
// error, since a misspelt denial would deny nothing.
std::optional<std::string> resolve_named_members(Policy& policy);

}  // namespace snipgate
