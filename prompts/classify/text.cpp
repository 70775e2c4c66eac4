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

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, is_line_end));
  text.remove_prefix(line.size());
  if (!text.empty()) {
    text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
  return line;
}

std::string_view without_blank_lines_in_front(std::string_view text) {
  for (std::string_view rest = text; !rest.empty() && trim(take_line(rest)).empty();) {
    text = rest;
  }
  return text;
}

std::string_view window_of(std::string_view text) {
  constexpr std::size_t kWindow = std::size_t{64} << 10;
  if (text.size() <= kWindow) {
    return text;
  }
  text = text.substr(0, kWindow);
  const std::size_t end = text.find_last_of("\r\n");
  return end != std::string_view::npos && end > kWindow / 2 ? text.substr(0, end) : text;
}

WordSet::WordSet(std::string_view words) {
  while (!words.empty()) {
    sorted_.push_back(words.substr(0, words.find(' ')));
    words = trim(words.substr(sorted_.back().size()));
  }
  std::ranges::sort(sorted_);
}

bool WordSet::has(std::string_view word) const { return std::ranges::binary_search(sorted_, word); }

}  // namespace snipgate::pastes
