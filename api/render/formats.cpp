// The list of output formats, and the choice among them.
#include "api/render/formats.h"

#include <algorithm>
#include <array>

namespace snipgate {
namespace {

struct GateFormat {
  std::string_view name;
  std::unique_ptr<GateWriter> (*make_writer)(GateHeading, TextSink);
};

// A row here adds `--format NAME` to every command that is a gate.
constexpr auto kGateFormats = std::to_array<GateFormat>({
    {"sarif", sarif_writer},
    {"github", github_writer},
    {"junit", junit_writer},
    {"markdown", markdown_writer},
});

}  // namespace

const std::vector<std::string>& gate_formats() {
  static const auto kNames = [] {
    std::vector<std::string> names(kGateFormats.size());
    std::ranges::transform(kGateFormats, names.begin(), &GateFormat::name);
    return names;
  }();
  return kNames;
}

std::unique_ptr<GateWriter> gate_writer(std::string_view format, GateHeading heading,
                                        TextSink sink) {
  const auto found = std::ranges::find(kGateFormats, format, &GateFormat::name);
  return found == kGateFormats.end() ? nullptr
                                     : found->make_writer(std::move(heading), std::move(sink));
}

CheckedPart part_for(std::string path, Report report) {
  return {.path = std::move(path),
          .allowed = report.allowed(),
          .passed = report.allowed(),
          .findings = std::move(report.findings),
          .source = std::move(report.source)};
}

std::unique_ptr<CheckWriter> check_writer(const RenderOptions& options, CheckHeading heading,
                                          TextSink sink) {
  if (options.format == Format::kJson) {
    return check_as_json(heading, std::move(sink));
  }
  return options.format == Format::kAgent
             ? check_for_agent(std::move(sink))
             : check_as_text(std::move(heading), options, std::move(sink));
}

std::string render_check(const Validator& validator, const std::vector<CheckedFile>& files,
                         const std::vector<Error>& unread, const RenderOptions& options) {
  const std::string& path = validator.policy_path();
  const std::string policy =
      "`" + validator.policy_name() + "`" + (path.empty() ? "" : " (" + path + ")");
  std::string text;
  const std::unique_ptr<CheckWriter> writer =
      check_writer(options, {validator.policy_name(), validator.policy_digest(), path, policy},
                   [&text](std::string_view more) { text += more; });
  for (const CheckedFile& file : files) {
    writer->add(part_for(file.path, file.report));
  }
  CheckEnding ending;
  for (const Error& error : unread) {
    ending.unread.push_back({.message = error.message});
  }
  writer->finish(ending);
  return text;
}

std::string render_run(const CheckedFile& file, const RunResult& result,
                       const RenderOptions& options) {
  if (options.format == Format::kJson) {
    return run_as_json(result);
  }
  return options.format == Format::kAgent ? run_as_feedback(result)
                                          : run_as_text(file, result, options);
}

// Here and not beside `examine_host`, because the renderers build without the executor.
bool HostReport::ready() const {
  return std::all_of(checks.begin(), checks.end(),
                     [](const HostCheck& it) { return it.available || !it.required; });
}

std::string render_host(const HostReport& report, const RenderOptions& options) {
  return options.format == Format::kJson ? doctor_as_json(report) : doctor_as_text(report, options);
}

std::string_view status_name(RunStatus status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

}  // namespace snipgate
