// Finds the outputs in one line of a recording. See docs/reference/recorded-outputs.md.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "prompts/extract/conversation.h"

namespace snipgate::prompts {

inline constexpr std::size_t kLongestRecord = std::size_t{4} << 20;

// Keys, indices (from the end if negative) and `*`. If empty, the reply is found by its usual keys.
using FieldPath = std::vector<std::string>;

// From `choices.0.text`, `choices[0].text` or `attributes["gen_ai.completion"]`.
std::optional<FieldPath> read_field_path(std::string_view written);

struct RecordOptions {
  FieldPath field;
  // The tools whose calls are left out.
  std::vector<std::string> skipped_tools;
};

struct Record {
  // A line that cannot be read gives one, with an error.
  std::vector<RecordedOutput> outputs;
  // The calls of skipped tools, by their names.
  std::map<std::string, std::size_t> skipped_calls;
  // What is no output, by a noun such as "tool run".
  std::map<std::string, std::size_t> left_out;
};

// `line` may also be an indented document of several lines.
Record read_record(std::string_view line, const RecordOptions& options);

}  // namespace snipgate::prompts
