// Checks SVG artifacts, which could make a viewer run scripts or fetch URLs.
#pragma once

#include <string_view>

namespace snipgate::executor {

// Whether the UTF-8 text is well-formed SVG that only draws.
bool is_inert_svg(std::string_view text);

}  // namespace snipgate::executor
