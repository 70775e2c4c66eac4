// Reading environment variables.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace snipgate {

// An empty variable counts as unset.
inline std::optional<std::string> environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace snipgate
