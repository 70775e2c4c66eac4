// Decides whether a text is a table.
#pragma once

#include <optional>
#include <string_view>

#include "snipgate/classification.h"

namespace snipgate::pastes {

// Decides on a sample from the start of the text, and counts the rows of all of it.
std::optional<Classification> read_table(std::string_view text);

}  // namespace snipgate::pastes
