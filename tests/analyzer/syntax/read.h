// Reading and parsing in one step, as the tests of this folder use them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/syntax/parse.h"
#include "tests/analyzer/syntax/tree_text.h"

namespace snipgate {

inline constexpr SourceOptions kUnlimited{SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX};

inline tl::expected<Tree, Finding> read_program(std::string_view bytes,
                                                const SourceOptions& options = {}) {
  return Source::read(bytes, options).and_then([&](const Source& source) {
    return parse(source, options);
  });
}

// The tree as text, or the finding's message.
inline std::string outcome(std::string_view bytes, const SourceOptions& options = {}) {
  const auto tree = read_program(bytes, options);
  return tree ? tree_text(*tree, false) : tree.error().message;
}

inline std::optional<std::string> refusing_rule(std::string_view bytes,
                                                const SourceOptions& options = {}) {
  const auto tree = read_program(bytes, options);
  return tree ? std::nullopt : std::optional(tree.error().rule);
}

inline std::string repeat(std::string_view part, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    text += part;
  }
  return text;
}

}  // namespace snipgate
