// Checks the code that was found in another file, and points the findings into that file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "api/render/check_writer.h"
#include "prompts/extract/file_kind.h"
#include "prompts/extract/record.h"

namespace snipgate::prompts {

// The ids of findings that no rule reports, since there is no code to check.
inline constexpr std::string_view kNoCode = "no-code";
inline constexpr std::string_view kBrokenLine = "broken-line";

struct Checker {
  const Validator& validator;
  CheckRequest request;
};

// For any kind but outputs. Gives at least one part. Without `marks`, every block is checked in
// full.
Result<std::vector<CheckedPart>> check_file(const Checker& checker, const std::string& path,
                                            std::string_view file, FileKind kind, bool marks);

// One line of recorded outputs. It is allowed if it has code, and all of that is.
CheckedPart check_output(const Checker& checker, const std::string& path, std::uint32_t number,
                         std::string_view line, const FieldPath& field);

inline bool is_broken(const CheckedPart& output) {
  return !output.allowed && output.findings.front().rule == kBrokenLine;
}

}  // namespace snipgate::prompts
