// Checks the name of a job, a workspace, a session or a principal, so that it is safe in a path, a
// header or a log.
#pragma once

#include <algorithm>
#include <string_view>

namespace snipgate::worker {

inline constexpr std::string_view kIdentifierRule =
    "1 to 128 letters, digits, `.`, `_`, `:` or `-`, and not dots alone";

inline constexpr std::size_t kMaxIdentifierLength = 128;

inline bool is_identifier(std::string_view name) {
  const auto is_allowed = [](char c) {
    return (c >= '0' && c <= ':') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '.' ||
           c == '_' || c == '-';
  };
  return name.size() <= kMaxIdentifierLength &&
         name.find_first_not_of('.') != std::string_view::npos &&
         std::ranges::all_of(name, is_allowed);
}

}  // namespace snipgate::worker
