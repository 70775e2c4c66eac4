// Checks recorded model outputs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "api/check/part_builder.h"
#include "prompts/extract/record.h"

namespace snipgate::prompts {

inline constexpr std::string_view kBrokenLine = "broken-line";

// One line of recorded outputs. It is allowed if it has code, and all of that is.
CheckedPart check_output(const Checker& checker, const std::string& path, std::uint32_t number,
                         std::string_view line, const FieldPath& field);

inline bool is_broken(const CheckedPart& output) {
  return !output.allowed && output.findings.front().rule == kBrokenLine;
}

}  // namespace snipgate::prompts
