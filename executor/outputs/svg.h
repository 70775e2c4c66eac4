// SVG is the one artifact type that a viewer may run, or fetch things for.
#pragma once

#include <string_view>

namespace snipgate::executor {

// Whether the UTF-8 text is well-formed SVG that only draws. Pure.
bool is_inert_svg(std::string_view text);

}  // namespace snipgate::executor
