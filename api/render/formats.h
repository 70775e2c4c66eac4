// One pair of functions for each output format.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "api/render/check_writer.h"
#include "snipgate/render.h"

namespace snipgate {

std::unique_ptr<CheckWriter> check_as_text(CheckHeading heading, const RenderOptions& options,
                                           TextSink sink);
std::string run_as_text(const CheckedFile& file, const RunResult& result,
                        const RenderOptions& options);
std::string host_as_text(const HostReport& report, const RenderOptions& options);

std::unique_ptr<CheckWriter> check_as_json(const CheckHeading& heading, TextSink sink);
std::string run_as_json(const RunResult& result);
std::string host_as_json(const HostReport& report);

std::unique_ptr<CheckWriter> check_as_feedback(TextSink sink);
std::string run_as_feedback(const RunResult& result);

// Each line after `mark`, and with a line feed.
std::string marked_lines(std::string_view text, std::string_view mark);
// Both ends of `result`; JSON has the whole of it.
PrintedText excerpt_of_result(const RunResult& result);

// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);

inline std::string_view severity_name(Severity severity) {
  return severity == Severity::kWarning ? "warning" : "error";
}

}  // namespace snipgate
