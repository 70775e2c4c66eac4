#pragma once

#include <re2/re2.h>

#include <string_view>

namespace snipgate::review {

// Whether the text is identifiers joined by dots. Such a text needs no escapes.
inline bool is_dotted_name(std::string_view text) {
  static const RE2 kName(R"([\pL_][\pL\pN\pM_]*(\.[\pL_][\pL\pN\pM_]*)*)");
  return RE2::FullMatch({text.data(), text.size()}, kName);
}

}  // namespace snipgate::review
