// Code fences. A model reads a prompt's text, not its rendering, so this finds more than a Markdown
// parser would: also a fence that is deeply indented, or that follows an XML tag.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

struct Fence {
  // The backticks or tildes.
  Range run;
  // The `>` before it, and the columns after the last of them.
  std::size_t quotes = 0;
  std::size_t indent = 0;
  // In lower case; "" if it names none.
  std::string language;
};

struct FencedText {
  TracedText body;
  bool closed = false;
  // Where the text goes on.
  std::size_t next = 0;
};

std::optional<Fence> fence_opened_by(std::string_view text, Range line);
// The lines from `begin` on, without their container's marks and indentation.
FencedText read_fence(const TracedText& source, const Fence& fence, std::size_t begin);

// The first word of an info string, as in `python title="a"` and `{.python}`.
std::string language_in(std::string_view info);
bool is_python_language(std::string_view language);

// Without the margin that all its lines share.
TracedText dedented(const TracedText& source);
// What was typed in an interactive session, or nothing if no line has the prompt `>>>`.
std::optional<TracedText> typed_lines(const TracedText& session);

}  // namespace snipgate::prompts
