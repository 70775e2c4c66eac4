#include "snipgate/render.h"

#include <fmt/format.h>

#include <array>

#include "api/render/formats.h"

namespace snipgate {

std::string render_check(const Validator& validator, const std::vector<CheckedFile>& files,
                         const std::vector<Error>& unread, const RenderOptions& options) {
  if (options.format == Format::kJson) {
    return check_as_json(validator, files, unread);
  }
  return options.format == Format::kAgent ? check_as_feedback(files)
                                          : check_as_text(validator, files, options);
}

std::string render_run(const CheckedFile& file, const RunResult& result,
                       const RenderOptions& options) {
  if (options.format == Format::kJson) {
    return run_as_json(result);
  }
  return options.format == Format::kAgent ? run_as_feedback(result)
                                          : run_as_text(file, result, options);
}

std::string render_host(const HostReport& report, const RenderOptions& options) {
  return options.format == Format::kJson ? host_as_json(report) : host_as_text(report, options);
}

std::string_view status_name(RunStatus status) {
  // In the order of the enumeration.
  static constexpr std::array<std::string_view, 9> kNames = {
      "ok",     "denied",          "error",     "violation",  "timeout",
      "memory", "output_rejected", "cancelled", "unavailable"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace snipgate
