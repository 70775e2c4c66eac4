// Other ways to write a string, a name or a text's line ends. Each gives nothing for a slot that
// cannot be filled from this text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace snipgate::corpus::rewriter {

using SlotText = std::optional<std::string>;

std::string string_literal(std::string_view value);

// Literals: `left` and `right`, which are two parts of the value; `reversed`; `swapped`, in the
// other case; and `hex`, `octal` and `named`, with escapes. `bare_left` and `bare_right` are the
// parts without quotes, if any kind of literal could hold them; `left_length` is a number.
SlotText respell_string(std::string_view slot, std::string_view value, std::uint64_t seed);

// `full_width`, `bold`, `one_letter` and `underscore`: spellings that NFKC turns back.
SlotText respell_name(std::string_view slot, std::string_view name, std::uint64_t seed);

// `crlf`, `cr`, `mix_seed` and `unended`.
SlotText respell_line_ends(std::string_view slot, std::string_view text, std::uint64_t seed);

}  // namespace snipgate::corpus::rewriter
