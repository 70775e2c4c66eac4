// Finds the code in one line of recorded model outputs. See docs/reference/prompts.md.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "prompts/extract/block.h"
#include "prompts/extract/passages.h"

namespace snipgate::prompts {

inline constexpr std::size_t kLongestRecord = std::size_t{4} << 20;

// Keys, indices (from the end if negative) and `*`. If empty, the reply is found by its usual keys.
using FieldPath = std::vector<std::string>;

// From `choices.0.text` or `choices[0].text`.
std::optional<FieldPath> read_field_path(std::string_view written);

struct RecordOptions {
  FieldPath field;
  // The tools whose calls are left out.
  std::vector<std::string> skipped_tools;
};

// No block has a mark. Fails if the line is not JSON, or no reply can be found in it.
tl::expected<std::vector<Block>, ReadError> code_in_record(std::string_view line,
                                                           const FieldPath& field);

}  // namespace snipgate::prompts
