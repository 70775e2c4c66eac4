// Reads what it can of a line of an example that is not valid Python.
#pragma once

#include <string_view>

#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

// Whether it starts as a statement, and has no prose outside its brackets.
bool is_pseudo_code(std::string_view line);

// Valid Python with the line's imports, and the functions that it calls.
TracedText imports_and_calls_in(const TracedText& source, Range line);

}  // namespace snipgate::prompts
