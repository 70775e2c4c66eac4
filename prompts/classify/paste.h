// The order in which a paste's kinds are tried.
#pragma once

#include <string_view>

#include "prompts/classify/verdict.h"

namespace snipgate::pastes {

// Takes any bytes, in linear time and bounded memory.
Verdict classify_paste(std::string_view paste);

}  // namespace snipgate::pastes
