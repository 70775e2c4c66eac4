// The Python files that are compiled into the program.
#pragma once

#include <span>
#include <string_view>
#include <utility>

namespace snipgate::executor {

// Each file's path under executor/ and its text. A harness module follows those that it imports.
std::span<const std::pair<std::string_view, std::string_view>> python_sources();

inline std::string_view python_source(std::string_view path) {
  for (const auto& [name, text] : python_sources()) {
    if (name == path) {
      return text;
    }
  }
  return {};
}

}  // namespace snipgate::executor
