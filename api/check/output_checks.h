// Checks recorded model outputs and notebooks. See docs/reference/recorded-outputs.md.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/check/part_builder.h"
#include "prompts/extract/record.h"

namespace snipgate::prompts {

// One part, under each of several checkers.
using PartVerdicts = std::vector<CheckedPart>;

struct CheckedLine {
  // Each is allowed if it has code, all of that is allowed, and no call of a tool is unchecked.
  std::vector<PartVerdicts> outputs;
  LeftOut left_out;
};

// `line` has the number `number` in its file. An indented document starts there.
CheckedLine check_line(std::span<const Checker> checkers, const std::string& path,
                       std::uint32_t number, std::string_view line, const RecordOptions& options);
// The first output of the first line, or an empty part that has passed if all of it is left out.
CheckedPart check_output(const Checker& checker, const std::string& path, std::uint32_t number,
                         std::string_view line, const RecordOptions& options);

// Gives one part for all the cells.
Result<std::vector<CheckedPart>> check_notebook(const Checker& checker, const std::string& path,
                                                std::string_view file);

}  // namespace snipgate::prompts
