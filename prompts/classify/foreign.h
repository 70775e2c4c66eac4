// Signs of the languages that the classifier does not name.
#pragma once

#include <string_view>

namespace snipgate::pastes {

// Whether the text opens as only a file of another language does.
bool has_foreign_opening(std::string_view text);

// For a line that is already known not to be ours.
bool is_foreign_line(std::string_view line);

// For a text that reads as ours, although it calls on another language's library.
bool uses_foreign_library(std::string_view text);

}  // namespace snipgate::pastes
