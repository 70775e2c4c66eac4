// A piece of Python that was found in another file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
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
  // It was picked out of other text, so it is checked as a fragment.
  bool is_partial = false;
  // A model may never see it in this form. It counts only if it is Python, and breaks a rule.
  bool is_speculative = false;
  // If this is not empty, there is no code, and the block is reported as not checked.
  std::string_view why_unchecked;
};

struct FoundCode {
  std::vector<Block> blocks;
  // Fences that are empty, or hold something else.
  std::size_t skipped = 0;
};

}  // namespace snipgate::prompts
