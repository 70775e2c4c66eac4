// The entry points of each output format. CONTRIBUTING.md says how to add one.
#pragma once

#include <memory>
#include <string>

#include "api/render/check_writer.h"
#include "api/render/gate.h"
#include "api/render/wording.h"
#include "snipgate/render.h"

namespace snipgate {

// Formats that show both checks and runs. Each is a value of `Format`.

std::unique_ptr<CheckWriter> check_as_text(CheckHeading heading, const RenderOptions& options,
                                           TextSink sink);
std::string run_as_text(const CheckedFile& file, const RunResult& result,
                        const RenderOptions& options);
// The same without a closing line, for one of many cells.
std::string cell_as_text(const CheckedFile& file, const RunResult& result,
                         const RenderOptions& options);
std::string doctor_as_text(const HostReport& report, const RenderOptions& options);

std::unique_ptr<CheckWriter> check_as_json(const CheckHeading& heading, TextSink sink);
std::string run_as_json(const RunResult& result);
std::string doctor_as_json(const HostReport& report);

std::unique_ptr<CheckWriter> check_for_agent(TextSink sink);
std::string run_as_feedback(const RunResult& result);

// Formats for CI systems. One GateWriter serves every command that is a gate.

std::unique_ptr<GateWriter> sarif_writer(GateHeading heading, TextSink sink);
std::unique_ptr<GateWriter> github_writer(GateHeading heading, TextSink sink);
std::unique_ptr<GateWriter> junit_writer(GateHeading heading, TextSink sink);
std::unique_ptr<GateWriter> markdown_writer(GateHeading heading, TextSink sink);

}  // namespace snipgate
