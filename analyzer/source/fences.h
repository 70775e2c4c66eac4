// Reads Markdown code fences, for the analyzer, prompts, the classifier and the corpus. A model
// reads a prompt's text, not its rendering, so this finds more than a Markdown parser would, such
// as a fence that is deeply indented.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/source/text.h"

namespace snipgate {

// The opening line of a fenced block.
struct Fence {
  // The backticks or tildes.
  Range marker;
  // The number of `>` before it, and the columns after the last of them.
  std::size_t quotes = 0;
  std::size_t indent = 0;
  // In lower case; "" if it names none.
  std::string language;
};

struct FenceBody {
  // Still with each line's quote marks and indentation.
  Range lines;
  bool closed = false;
  // Where the text after the block starts.
  std::size_t next = 0;
};

// The three or more backticks or tildes that `text` starts with, or "".
std::string_view fence_marker(std::string_view text);

std::optional<Fence> fence_opened_by(std::string_view text, Range line);
// The body starts at `begin`.
FenceBody read_fence(std::string_view text, const Fence& fence, std::size_t begin);
// A line of the body, without the quote marks and the indentation that the fence has.
Range without_container(std::string_view text, const Fence& fence, Range line);

struct FencedBlock {
  Fence fence;
  std::string_view body;
};

// The first block that is in no quote or list, as a host would cut it out: up to the next line that
// starts with a marker of the same kind, or else to the end.
std::optional<FencedBlock> first_fenced_block(std::string_view text);

// The first word of an info string, as in `python title="a"` and `{.python}`.
std::string language_in(std::string_view info);
bool is_python_language(std::string_view language);

}  // namespace snipgate
