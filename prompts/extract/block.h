// A piece of Python that was found in another file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

enum class MarkKind : std::uint8_t { kNone, kFragment, kCounterExample };

// What a prompt says about a block.
struct Mark {
  MarkKind kind = MarkKind::kNone;
  // The rule that must refuse a counter-example, or "" for any.
  std::string rule;
  // Where it stands in the file.
  std::size_t offset = 0;
};

enum class FlawKind : std::uint8_t { kUnclosed, kMagic };

// Why a block cannot pass, whatever its Python is.
struct Flaw {
  FlawKind kind = FlawKind::kUnclosed;
  // In the file.
  Range origin;
};

struct Block {
  TracedText code;
  // Where its fence, tag or value starts in the file.
  Range opening;
  Mark mark;
  std::vector<Flaw> flaws;
};

struct FoundCode {
  std::vector<Block> blocks;
  // Fences that are empty, or hold something else.
  std::size_t passed_over = 0;
};

}  // namespace snipgate::prompts
