// The list of all rules, and the page that explains each.
#pragma once

#include <span>
#include <string_view>

#include "analyzer/engine/rule.h"

namespace snipgate {

std::span<const Rule> all_rules();

// The Markdown page of a rule, or "" if there is no such rule.
std::string_view rule_page(std::string_view id);

}  // namespace snipgate
