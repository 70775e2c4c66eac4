// The list of fonts that a parent has made, kept in the user's cache folder for later parents.
#pragma once

#include <string>
#include <string_view>

#include "executor/runtime/runtime.h"

namespace snipgate::executor {

// Empty if there is none for this runtime, or it is damaged or out of date.
std::string load_font_list(const Runtime& runtime);

// Replaces the file in one step, or leaves it as it is: without it a start only takes longer.
// `list` must come from a parent, never from a child.
void store_font_list(const Runtime& runtime, std::string_view list);

}  // namespace snipgate::executor
