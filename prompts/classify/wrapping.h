// What a chat or a console puts around code.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "prompts/classify/verdict.h"

namespace snipgate::pastes {

struct Fence {
  // In lower case.
  std::string tag;
  std::string_view body;
  bool opens_text = false;
};

// The first Markdown fence, which need not close; or the whole text, if it is in backticks.
std::optional<Fence> find_fence(std::string_view text);

// What the tag alone says. Nothing for a tag that leaves it to the body.
std::optional<Verdict> read_tag(std::string_view tag);

// For a text that starts at a prompt of Python, IPython, Node or R.
std::optional<Verdict> read_transcript(std::string_view text);

}  // namespace snipgate::pastes
