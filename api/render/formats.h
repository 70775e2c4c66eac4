// One pair of functions for each output format.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "snipgate/render.h"

namespace snipgate {

std::string check_as_text(const Validator& validator, const std::vector<CheckedFile>& files,
                          const RenderOptions& options);
std::string run_as_text(const CheckedFile& file, const RunResult& result,
                        const RenderOptions& options);
std::string host_as_text(const HostReport& report, const RenderOptions& options);

std::string check_as_json(const Validator& validator, const std::vector<CheckedFile>& files,
                          const std::vector<Error>& unread);
std::string run_as_json(const RunResult& result);
std::string host_as_json(const HostReport& report);

std::string check_as_feedback(const std::vector<CheckedFile>& files);
std::string run_as_feedback(const RunResult& result);

// Each line after `mark`, and with a line feed.
std::string marked_lines(std::string_view text, std::string_view mark);
// The start of `result`; JSON has the whole of it.
PrintedText excerpt_of_result(const RunResult& result);

// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);

inline std::string_view severity_name(Severity severity) {
  return severity == Severity::kWarning ? "warning" : "error";
}

}  // namespace snipgate
