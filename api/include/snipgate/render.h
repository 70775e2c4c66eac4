// Results as text for a person, as feedback for a model, or as JSON. See docs/reference/cli.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "snipgate/doctor.h"
#include "snipgate/printable.h"
#include "snipgate/runner.h"
#include "snipgate/validator.h"

namespace snipgate {

enum class Format : std::uint8_t { kText, kJson, kAgent };

struct RenderOptions {
  Format format = Format::kText;
  bool colour = false;
  // The columns that a table's preview may take.
  std::size_t width = 100;
};

struct CheckedFile {
  std::string path;
  Report report;
};

// `unread` has what went wrong with the paths that gave no report; only JSON shows it.
std::string render_check(const Validator& validator, const std::vector<CheckedFile>& files,
                         const std::vector<Error>& unread, const RenderOptions& options);
std::string render_run(const CheckedFile& file, const RunResult& result,
                       const RenderOptions& options);
// There is no form for a model; that format gives text.
std::string render_host(const HostReport& report, const RenderOptions& options);

// The status as JSON spells it.
std::string_view status_name(RunStatus status);

}  // namespace snipgate
