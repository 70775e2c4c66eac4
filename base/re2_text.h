#pragma once

#include <re2/re2.h>

#include <string_view>

namespace snipgate {

// Where RE2 has Abseil's own view, as on Debian 13, a std::string_view does not convert to it.
inline re2::StringPiece re2_text(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace snipgate
