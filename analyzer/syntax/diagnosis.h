// Words the syntax error for a token that the grammar does not allow at its place.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "analyzer/source/span_finding.h"
#include "analyzer/source/token.h"

namespace snipgate {

inline constexpr Wording kBadTarget{
    "This cannot be assigned to or deleted.",
    "Use a name, an attribute or a subscript as the target; to compare, write `==`."};
inline constexpr Wording kMissingElse{"This conditional expression has no `else`.",
                                      "Write `a if condition else b`."};

// Names the likely mistake, at the place where CPython reports it.
SpanFinding diagnose(std::string_view text, const std::vector<Token>& tokens, std::uint32_t index);

}  // namespace snipgate
