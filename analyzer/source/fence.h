// Markdown around the code, which models often leave in.
#pragma once

#include <optional>
#include <string_view>

#include "analyzer/source/fault.h"

namespace snipgate {

// The first fence line outside a string. `text` is valid UTF-8 whose line ends are "\n".
std::optional<Fault> find_fence(std::string_view text);

}  // namespace snipgate
