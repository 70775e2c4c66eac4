// RE2's searches, for views and ranges.
#pragma once

#include <re2/re2.h>

#include <optional>
#include <string_view>

#include "analyzer/source/text.h"

namespace snipgate::prompts {

inline bool has_match(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

inline std::optional<Range> next_match(std::string_view text, const RE2& pattern, std::size_t from,
                                       RE2::Anchor anchor = RE2::UNANCHORED) {
  re2::StringPiece match;
  if (from >= text.size() ||
      !pattern.Match({text.data(), text.size()}, from, text.size(), anchor, &match, 1)) {
    return std::nullopt;
  }
  const auto begin = static_cast<std::size_t>(match.data() - text.data());
  return Range{begin, begin + match.size()};
}

inline std::optional<Range> match_at(std::string_view text, const RE2& pattern, std::size_t at) {
  return next_match(text, pattern, at, RE2::ANCHOR_START);
}

// The range without the white space around it.
inline Range trimmed_range(std::string_view text, Range range) {
  const std::string_view content = trimmed(part_of(text, range));
  const auto begin = static_cast<std::size_t>(content.data() - text.data());
  return {begin, begin + content.size()};
}

}  // namespace snipgate::prompts
