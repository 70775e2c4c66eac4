// Checks code that may be any piece of a program.
#pragma once

#include <string_view>
#include <vector>

#include "prompts/extract/traced_text.h"
#include "snipgate/validator.h"

namespace snipgate::prompts {

// Whether the rule asks for what only a whole program has.
bool is_about_completeness(std::string_view rule);

// What is found once the names that `code` lacks are supplied: modules by imports, which are added
// to it, and the others as values of which nothing is known.
std::vector<Finding> findings_in_fragment(TracedText& code, const Validator& validator,
                                          CheckRequest request);

}  // namespace snipgate::prompts
