// Finds the Python in a prompt file. See docs/reference/prompts.md.
#pragma once

#include <string_view>
#include <tl/expected.hpp>

#include "prompts/extract/block.h"
#include "prompts/extract/passages.h"

namespace snipgate::prompts {

struct PromptCode {
  FoundCode found;
  // The whole file is Python, whatever its extension says. `found` is then empty.
  bool is_python = false;
  // Placeholders stand for values, which they never do in what a model may have written.
  bool has_placeholders = false;
  // False for the source of an application in which no string reads as a prompt.
  bool has_prompt = true;
};

// For any kind but Python, notebooks and outputs. Without `marks`, every block is checked in full.
// `path` says what a template renders to.
tl::expected<PromptCode, ReadError> code_in_prompt(std::string_view path, std::string_view file,
                                                   FileKind kind, bool marks);

}  // namespace snipgate::prompts
