#include "prompts/extract/lines.h"

#include <algorithm>

#include "analyzer/source/encoding.h"

namespace snipgate::prompts {
namespace {

constexpr std::size_t kCheckpointStep = 256;

std::size_t code_points_in(std::string_view text) {
  return static_cast<std::size_t>(
      std::count_if(text.begin(), text.end(), [](char c) { return !is_continuation_byte(c); }));
}

}  // namespace

Lines::Lines(std::string_view text) : text_(text), starts_{bom_length(text)} {
  for (Range line = line_from(text, starts_[0]); line.end < text.size();
       line = line_from(text, starts_.back())) {
    starts_.push_back(after_line(text, line));
  }
  std::size_t characters = 0;
  for (std::size_t at = 0; at <= text.size(); at += kCheckpointStep) {
    checkpoints_.push_back(characters);
    characters += code_points_in(text.substr(at, kCheckpointStep));
  }
}

std::size_t Lines::characters_before(std::size_t offset) const {
  const std::size_t past = offset % kCheckpointStep;
  return checkpoints_[offset / kCheckpointStep] + code_points_in(text_.substr(offset - past, past));
}

std::size_t Lines::offset_of_character(std::size_t index) const {
  const auto checkpoint = std::upper_bound(checkpoints_.begin(), checkpoints_.end(), index) - 1;
  std::size_t at = static_cast<std::size_t>(checkpoint - checkpoints_.begin()) * kCheckpointStep;
  for (std::size_t passed = *checkpoint; at < text_.size(); ++at) {
    if (!is_continuation_byte(text_[at]) && passed++ == index) {
      break;
    }
  }
  return at;
}

Place Lines::place(std::size_t offset) const {
  offset = std::clamp(offset, starts_[0], text_.size());
  const auto next = std::upper_bound(starts_.begin(), starts_.end(), offset);
  return {static_cast<std::uint32_t>(next - starts_.begin()),
          static_cast<std::uint32_t>(characters_before(offset) - characters_before(next[-1]) + 1)};
}

std::size_t Lines::offset(Place place) const {
  if (place.line > starts_.size()) {
    return text_.size();
  }
  const std::size_t start = starts_[place.line - 1];
  return std::min(offset_of_character(characters_before(start) + place.column - 1),
                  start + line(place.line).size());
}

std::string_view Lines::line(std::uint32_t number) const {
  if (number > starts_.size()) {
    return {};
  }
  std::string_view text = part_of(
      text_, {starts_[number - 1], number < starts_.size() ? starts_[number] : text_.size()});
  while (text.ends_with('\n') || text.ends_with('\r')) {
    text.remove_suffix(1);
  }
  return text;
}

Range line_from(std::string_view text, std::size_t begin) {
  std::size_t end = begin;
  while (end < text.size() && text[end] != '\n' && text[end] != '\r') {
    ++end;
  }
  return {begin, end};
}

std::size_t after_line(std::string_view text, Range line) {
  return std::min(text.size(), line.end + (text.substr(line.end).starts_with("\r\n") ? 2 : 1));
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

std::size_t bom_length(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? 3 : 0; }

TracedText without_bom(std::string_view file) {
  return TracedText(std::string(file.substr(bom_length(file))), bom_length(file));
}

}  // namespace snipgate::prompts
