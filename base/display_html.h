// How the HTML of a displayed table starts. The executor writes it, and the renderers read it.
#pragma once

#include <string_view>

namespace snipgate {

inline constexpr std::string_view kTableStart = R"(<table class="dataframe">)";
// Of a display that shows the run's `df` as it was returned.
inline constexpr std::string_view kReturnedTableStart = R"(<table class="dataframe returned">)";

}  // namespace snipgate
