// Recognises code that was copied from an interactive console.
#pragma once

#include <optional>
#include <string_view>

#include "snipgate/classification.h"

namespace snipgate::pastes {

// For a text that starts at a prompt of Python, IPython, Node or R.
std::optional<Classification> read_transcript(std::string_view text);

}  // namespace snipgate::pastes
