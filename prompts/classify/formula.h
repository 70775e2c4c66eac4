// Whether a text is mathematics, LaTeX, a spreadsheet's formula or a model's.
#pragma once

#include <optional>
#include <string_view>

#include "prompts/classify/verdict.h"

namespace snipgate::pastes {

std::optional<Verdict> read_formula(std::string_view text);

}  // namespace snipgate::pastes
