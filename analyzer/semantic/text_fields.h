// How many values a text holds, if it is taken apart.
#pragma once

#include <cstddef>
#include <string_view>

#include "analyzer/semantic/facts.h"

namespace snipgate {

// For a text that is split or parsed. `separator` is the one given, if it is known.
LiteralCount count_parsed_fields(std::string_view text, std::string_view separator);

// For a text whose characters are taken one by one. Words and the alphabet are not data.
LiteralCount count_characters(std::string_view text);

// For a text whose use we cannot see: it counts only if it plainly looks like rows.
LiteralCount count_evident_fields(std::string_view text);

// For an integer literal: only one too long to be a seed or a constant counts.
std::size_t count_packed_numbers(std::string_view digits);

}  // namespace snipgate
