#include "prompts/classify/text.h"

#include <algorithm>

namespace snipgate::pastes {

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = part_of(text, line_from(text, 0));
  text.remove_prefix(after_line(text, {0, line.size()}));
  return line;
}

std::string_view without_leading_blank_lines(std::string_view text) {
  for (std::string_view rest = text; !rest.empty() && trim(take_line(rest)).empty();) {
    text = rest;
  }
  return text;
}

std::string_view sample_of(std::string_view text) {
  constexpr std::size_t kSampleSize = std::size_t{64} << 10;
  if (text.size() <= kSampleSize) {
    return text;
  }
  text = text.substr(0, kSampleSize);
  const std::size_t end = text.find_last_of("\r\n");
  return end != std::string_view::npos && end > kSampleSize / 2 ? text.substr(0, end) : text;
}

WordSet::WordSet(std::string_view words) {
  while (!words.empty()) {
    sorted_.push_back(take_field(words, " "));
  }
  std::ranges::sort(sorted_);
}

bool WordSet::has(std::string_view word) const { return std::ranges::binary_search(sorted_, word); }

}  // namespace snipgate::pastes
