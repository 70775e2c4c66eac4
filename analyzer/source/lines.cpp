#include "analyzer/source/lines.h"

#include <algorithm>

#include "analyzer/source/encoding.h"

namespace snipgate {
namespace {

constexpr std::size_t kCheckpointStep = 256;

}  // namespace

Lines::Lines(std::string_view text, std::size_t start) : text_(text), starts_{start} {
  for (Range line = line_from(text, starts_[0]); line.end < text.size();
       line = line_from(text, starts_.back())) {
    starts_.push_back(after_line(text, line));
  }
  std::size_t characters = 0;
  for (std::size_t at = 0; at <= text.size(); at += kCheckpointStep) {
    checkpoints_.push_back(characters);
    characters += count_code_points(text.substr(at, kCheckpointStep));
  }
}

std::size_t Lines::characters_before(std::size_t offset) const {
  const std::size_t past = offset % kCheckpointStep;
  return checkpoints_[offset / kCheckpointStep] +
         count_code_points(text_.substr(offset - past, past));
}

std::size_t Lines::offset_of_character(std::size_t index) const {
  const auto checkpoint = std::ranges::upper_bound(checkpoints_, index) - 1;
  std::size_t at = static_cast<std::size_t>(checkpoint - checkpoints_.begin()) * kCheckpointStep;
  for (std::size_t passed = *checkpoint; at < text_.size(); ++at) {
    if (!is_continuation_byte(text_[at]) && passed++ == index) {
      break;
    }
  }
  return at;
}

Position Lines::position(std::size_t offset) const {
  offset = std::clamp(offset, starts_[0], text_.size());
  const auto next = std::ranges::upper_bound(starts_, offset);
  return {static_cast<std::uint32_t>(next - starts_.begin()),
          static_cast<std::uint32_t>(characters_before(offset) - characters_before(next[-1]) + 1)};
}

std::size_t Lines::offset(Position position) const {
  if (position.line > starts_.size()) {
    return text_.size();
  }
  const std::size_t start = starts_[position.line - 1];
  return std::min(offset_of_character(characters_before(start) + position.column - 1),
                  start + line(position.line).size());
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

}  // namespace snipgate
