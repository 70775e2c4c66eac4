// Decides whether tokens are mathematics as people type it.
#pragma once

#include <span>

#include "prompts/classify/tokens.h"

namespace snipgate::pastes {

bool is_mathematics(std::span<const Token> tokens);

}  // namespace snipgate::pastes
