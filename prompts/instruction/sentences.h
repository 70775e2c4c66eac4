// Joins the instruction's sentences, whole or shortened to fit a tool's description.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate::instruction {

// How likely a model is to break a rule that it was not told about.
enum class Importance : std::uint8_t { kHigh, kMedium, kLow };

// Names to list in a sentence.
struct NameList {
  // As they are written, quotes included. A list that must be shortened keeps the first.
  std::vector<std::string> names;
  std::string_view conjunction = "and";

  // "a, b and c", sorted. If that takes more than `room`, "a, b and 9 more".
  std::string within(std::size_t room) const;
};

struct Sentence {
  // Those of one topic share a line.
  std::size_t topic = 0;
  Importance importance = Importance::kHigh;
  // With `{}` in the place of the list, if that has names.
  std::string text;
  NameList list;
  // It states no rule, so a prompt that lacks it still agrees with the policy.
  bool is_tip = false;
};

// In UTF-16 units, as the clients that cut a description count it.
std::size_t length_of(std::string_view text);

// An opening sentence, and then one list item a topic.
std::vector<std::string> lines_of(const std::vector<Sentence>& sentences);
// The same as one text of at most `room`. It says so if it leaves out names or sentences.
std::string text_within(const std::vector<Sentence>& sentences, std::size_t room);

}  // namespace snipgate::instruction
