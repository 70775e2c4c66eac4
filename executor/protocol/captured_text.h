// Text that the snippet chose, made safe to show.
#pragma once

#include <cstdint>
#include <string_view>

#include "executor/backend.h"

namespace snipgate::executor {

// How much of a stream is worth keeping for this many characters: escapes take room too.
std::uint64_t most_text_bytes(std::uint64_t characters);

// Pure. Removes escape sequences, controls and characters that reorder or hide text, and replaces
// what is not UTF-8.
CapturedText clean_text(std::string_view bytes, std::uint64_t most_characters);

}  // namespace snipgate::executor
