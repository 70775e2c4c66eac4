// Finds the code in one reply of a model.
#pragma once

#include <string_view>
#include <vector>

#include "prompts/extract/block.h"

namespace snipgate::prompts {

// The whole reply if it is a Python program; else its fences and <Code> tags, in order; else the
// whole reply if that looks like Python with a mistake in it. No block has a mark, and one that was
// cut off has a finding. Safe to call from several threads.
std::vector<Block> code_in_reply(const TracedText& reply);

}  // namespace snipgate::prompts
