// Tests on one cell of a possible table.
#pragma once

#include <cstddef>
#include <string_view>

namespace snipgate::pastes {

// With any sign, currency, grouping, decimal comma, exponent or percent sign.
bool is_number(std::string_view cell);
// A date, or a time of day.
bool is_date_or_time(std::string_view cell);
bool is_missing(std::string_view cell);

// Whether it has English function words such as "the", or ends as a sentence does.
bool is_prose(std::string_view cell);
// Whether it looks cut from a statement: a bracket without its partner, or an assignment.
bool is_code_fragment(std::string_view cell);
std::size_t count_words(std::string_view cell);

}  // namespace snipgate::pastes
