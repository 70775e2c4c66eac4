// Finds the Python in prose: in fences, in tags and in transcripts.
#pragma once

#include <cstdint>
#include <string_view>
#include <tl/expected.hpp>

#include "prompts/extract/block.h"
#include "prompts/extract/budget.h"
#include "prompts/extract/passages.h"

namespace snipgate::prompts {

using Found = tl::expected<FoundCode, ReadError>;

// How one prompt file is read.
struct Reading {
  Budget& budget;
  bool marks = false;
  // Otherwise a model may have written it, so anything that a host might cut out counts as code.
  bool by_author = false;

  Reading without_marks() const { return {budget, false, by_author}; }
};

// What makes the lines outside fences and tags an example.
enum class Prose : std::uint8_t {
  kQuoting,   // nothing, as in a reply, a log message or source in another language
  kMarkdown,  // an import that is not indented
  kPlain,     // any import, or a first line that is a statement
};

// Fails on a mark that is misspelt, or that no block follows.
Found blocks_in_prompt(const TracedText& prose, const Reading& reading, Prose style);

// For checking a model's reply. Marks are ignored, and a Python fence keeps the output lines of an
// interactive session.
FoundCode unmarked_blocks(const TracedText& prose);
// For running a model's reply: only its Python fences and <Code> tags, and nothing that it quotes.
FoundCode runnable_blocks(const TracedText& prose);
// The blocks that were found in a reply, unless all of it is a program.
std::vector<Block> code_or_blocks(const TracedText& reply, FoundCode found);

// All of the text as one block.
Block whole_block(TracedText code);
// `why` is a sentence without its full stop, and must outlive the block.
Block unchecked_block(Range opening, std::string_view why);

// Whether a fence or a tag sets any block apart.
bool has_whole_block(const FoundCode& found);
void add_found(FoundCode& all, FoundCode more);

}  // namespace snipgate::prompts
