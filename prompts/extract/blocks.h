// The Python in a passage of prose: fences and <Code> tags.
#pragma once

#include <tl/expected.hpp>

#include "prompts/extract/block.h"
#include "prompts/extract/passages.h"

namespace snipgate::prompts {

// For what a model may have written. A comment that looks like a mark is prose like any other, and
// nothing is dropped as a session's output.
FoundCode unmarked_blocks(const TracedText& prose);

// For what a prompt's author wrote. Fails on a mark that is misspelt, or that no block follows.
tl::expected<FoundCode, Unreadable> marked_blocks(const TracedText& prose);

// All of the text as one block.
Block whole_block(TracedText code);

void add_found(FoundCode& all, FoundCode more);

}  // namespace snipgate::prompts
