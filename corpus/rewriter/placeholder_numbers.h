// A placeholder such as ${port} is not Python, so it is replaced by a number while a case is
// rewritten. A number is valid both in a string and in code.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace snipgate::corpus::rewriter {

std::string with_placeholder_numbers(std::string_view source);
std::string with_placeholders(std::string_view text);

// The length of such a number at the start of `text`, or 0. No rewrite may cut or respell one.
std::size_t placeholder_number_length(std::string_view text);

}  // namespace snipgate::corpus::rewriter
