// Numeric literals.
#pragma once

#include <cstdint>
#include <string_view>
#include <tl/expected.hpp>

#include "analyzer/source/span_finding.h"
#include "analyzer/source/token.h"

namespace snipgate {

// The literal at `begin`, where there is a digit, or a dot and a digit.
tl::expected<Token, SpanFinding> read_number(std::string_view text, std::uint32_t begin);

}  // namespace snipgate
