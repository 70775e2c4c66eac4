// Finds and pairs the XML-like tags of a prompt, such as <execute> and <example>.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "analyzer/source/text.h"
#include "prompts/extract/budget.h"

namespace snipgate::prompts {

enum class TagRole : std::uint8_t {
  kCode,     // its name says that it holds Python
  kExample,  // it may mix code with prose
  kOther,
};

struct Tag {
  Range range;
  TagRole role = TagRole::kOther;
  // The body of a tag that is never closed ends with the text.
  Range closing;

  bool is_closed() const { return closing.begin < closing.end; }
};

// The opening tags in order, without <code>, which has rules of its own, and without those that
// prose only mentions.
std::vector<Tag> find_tags(std::string_view text, Budget& budget);

}  // namespace snipgate::prompts
