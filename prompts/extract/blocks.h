// Finds the Python in prose: in fences and in <Code> tags.
#pragma once

#include <tl/expected.hpp>

#include "prompts/extract/block.h"
#include "prompts/extract/passages.h"

namespace snipgate::prompts {

// For text that a model may have written. Marks are ignored, and the output lines of an interactive
// session are kept.
FoundCode unmarked_blocks(const TracedText& prose);

// For what a prompt's author wrote. Fails on a mark that is misspelt, or that no block follows.
tl::expected<FoundCode, ReadError> marked_blocks(const TracedText& prose);

// All of the text as one block.
Block whole_block(TracedText code);

void add_found(FoundCode& all, FoundCode more);

}  // namespace snipgate::prompts
