// Checks recorded model outputs.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "api/check/part_builder.h"
#include "prompts/extract/record.h"

namespace snipgate::prompts {

// One part, under each of several checkers.
using PartVerdicts = std::vector<CheckedPart>;

struct CheckedLine {
  std::vector<PartVerdicts> outputs;
  LeftOut left_out;
};

CheckedLine check_line(std::span<const Checker> checkers, const std::string& path,
                       std::uint32_t number, std::string_view line, const RecordOptions& options);

// One line of recorded outputs. It is allowed if it has code, and all of that is.
CheckedPart check_output(const Checker& checker, const std::string& path, std::uint32_t number,
                         std::string_view line, const FieldPath& field);

}  // namespace snipgate::prompts
