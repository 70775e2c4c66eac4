// A piece of Python that was found in another file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/source/span_finding.h"
#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

enum class MarkKind : std::uint8_t { kNone, kFragment, kCounterExample };

// A comment in a prompt that says what the next block is for: `<!-- snipgate: fragment -->`.
struct Mark {
  MarkKind kind = MarkKind::kNone;
  // The rule that must refuse a counter-example, or "" for any.
  std::string rule;
  // Its offset in the file.
  std::size_t offset = 0;
};

struct Block {
  TracedText code;
  // Where its fence, tag or value starts in the file.
  Range opening;
  Mark mark;
  // What refuses the block whatever its Python is. The spans point into the file.
  std::vector<SpanFinding> findings;
};

struct FoundCode {
  std::vector<Block> blocks;
  // Fences that are empty, or hold something else.
  std::size_t skipped = 0;
};

}  // namespace snipgate::prompts
