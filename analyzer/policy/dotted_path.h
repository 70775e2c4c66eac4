// Dotted paths such as "numpy.linalg.norm".
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate {

// Whether `path` is `prefix` or lies below it.
inline bool covers(std::string_view prefix, std::string_view path) {
  return path.starts_with(prefix) && (path.size() == prefix.size() || path[prefix.size()] == '.');
}

inline bool any_covers(const std::vector<std::string>& prefixes, std::string_view path) {
  return std::ranges::any_of(prefixes,
                             [path](const std::string& prefix) { return covers(prefix, path); });
}

inline std::string_view root_of(std::string_view path) { return path.substr(0, path.find('.')); }

inline std::string path_to(std::string_view parent, std::string_view name) {
  return std::string(parent).append(".").append(name);
}

}  // namespace snipgate
