// Checks a file of code, or the code in a prompt.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/check/part_builder.h"
#include "prompts/extract/file_kind.h"

namespace snipgate::prompts {

// For any kind but notebooks and outputs. Gives at least one part. Without `marks`, every block is
// checked in full.
Result<std::vector<CheckedPart>> check_file(const Checker& checker, const std::string& path,
                                            std::string_view file, FileKind kind, bool marks);

}  // namespace snipgate::prompts
