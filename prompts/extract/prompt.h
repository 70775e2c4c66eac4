// Finds the Python in a prompt file or a notebook. See docs/reference/prompts.md.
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
};

// For any kind but Python and outputs. Without `marks`, every block is checked in full.
tl::expected<PromptCode, ReadError> code_in_prompt(std::string_view file, FileKind kind,
                                                   bool marks);

}  // namespace snipgate::prompts
