// Our JSON documents have null where our structs have an empty string.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace snipgate {

inline nlohmann::ordered_json json_or_null(const std::string& text) {
  return text.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
}

}  // namespace snipgate
