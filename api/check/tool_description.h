// Builds a tool's description, in the forms that only our own front ends need.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "snipgate/tool.h"

namespace snipgate {

// `opening`, the inputs, files and functions, and then the rules, within `room` characters.
std::string description_within(std::string_view opening, const Policy& policy,
                               const ToolContext& context, std::size_t room);

// For `snipgate_tool_description_for`. It throws if the JSON has another form.
std::string description_from_json(const Validator& validator, std::string_view json);

}  // namespace snipgate
