// Whether a text is rows of cells.
#pragma once

#include <optional>
#include <string_view>

#include "prompts/classify/verdict.h"

namespace snipgate::pastes {

// Decides on the text's window, and counts the rows of all of it.
std::optional<Verdict> read_table(std::string_view text);

}  // namespace snipgate::pastes
