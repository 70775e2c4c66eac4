// Small pieces of text that several formats write.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "snipgate/finding.h"
#include "snipgate/run.h"

namespace snipgate {

// Starts each line with `mark`, and ends it with a line feed.
std::string marked_lines(std::string_view text, std::string_view mark);
// The start and the end of `result`; JSON has the whole of it.
PrintedText excerpt_of_result(const RunResult& result);
// Whether the run has a table that none of its displays shows whole.
bool needs_preview(const RunResult& result);
// Such as "`rate` 3 times (1 failed), `save` once".
std::string summary_of_calls(const std::vector<HostCall>& calls);

// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);

inline std::string_view severity_name(Severity severity) {
  return severity == Severity::kWarning ? "warning" : "error";
}

}  // namespace snipgate
