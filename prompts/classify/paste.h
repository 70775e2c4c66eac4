// Classifies pasted text, by trying each kind in turn. See
// docs/reference/prompts.md#classifying-a-paste.
#pragma once

#include <string_view>

#include "snipgate/classification.h"

namespace snipgate::pastes {

// Takes any bytes, in linear time and bounded memory.
Classification classify_paste(std::string_view paste);

}  // namespace snipgate::pastes
