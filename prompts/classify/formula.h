// Decides whether a text is mathematics, LaTeX, a spreadsheet formula or a model formula.
#pragma once

#include <optional>
#include <string_view>

#include "snipgate/classification.h"

namespace snipgate::pastes {

std::optional<Classification> read_formula(std::string_view text);

}  // namespace snipgate::pastes
