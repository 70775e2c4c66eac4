// Recognises languages other than Python, JavaScript and R.
#pragma once

#include <string_view>

namespace snipgate::pastes {

// Whether the text opens as only a file of another language does.
bool has_foreign_opening(std::string_view text);

// For a line that is not valid in any of the three.
bool is_foreign_line(std::string_view line);

// For a text that is valid in one of the three, but calls another language's library.
bool uses_foreign_library(std::string_view text);

}  // namespace snipgate::pastes
