// Checks the blocks of one prompt file, with their placeholders standing for values.
#pragma once

#include <string>
#include <vector>

#include "api/check/part_builder.h"
#include "prompts/extract/prompt.h"

namespace snipgate::prompts {

// In the order of the file. A block that a template repeats in each rendering gives one part.
tl::expected<std::vector<CheckedPart>, ReadError> check_blocks(const Checker& checker,
                                                               const std::string& path,
                                                               const Lines& file,
                                                               const PromptCode& code);

}  // namespace snipgate::prompts
