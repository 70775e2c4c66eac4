// The rule `markdown-fence`: finds a code fence that a model left around its code.
#pragma once

#include <optional>
#include <string_view>

#include "analyzer/source/span_finding.h"

namespace snipgate {

// The first fence line outside a string. `text` is valid UTF-8 whose line ends are "\n".
std::optional<SpanFinding> find_leftover_fence(std::string_view text);

}  // namespace snipgate
