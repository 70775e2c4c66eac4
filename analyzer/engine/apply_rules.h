// Applies the rules to the facts of a snippet or a cell.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/engine/rule.h"

namespace snipgate {

// In source order, and each once.
std::vector<SpanFinding> apply_rules(std::span<const Rule> rules, const Facts& facts,
                                     const Policy& policy);

// The modules that `facts.source` uses.
std::vector<std::string> modules_in(const Facts& facts);

// Null if there is none.
const Rule* rule_named(std::span<const Rule> rules, std::string_view id);

// Whether the policy makes this rule's findings warnings.
bool only_warns(std::span<const Rule> rules, const Policy& policy, const std::string& id);

}  // namespace snipgate
