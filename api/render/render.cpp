#include "snipgate/render.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/render/formats.h"
#include "base/printed_text.h"

namespace snipgate {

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
             ? check_as_feedback(std::move(sink))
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

std::string render_host(const HostReport& report, const RenderOptions& options) {
  return options.format == Format::kJson ? host_as_json(report) : host_as_text(report, options);
}

std::string_view status_name(RunStatus status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

std::string marked_lines(std::string_view text, std::string_view mark) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines.append(mark).append(line).append("\n");
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return lines;
}

PrintedText excerpt_of_result(const RunResult& result) {
  constexpr std::size_t kLongest = 4000;
  return both_ends(result.result.value_or(""), kLongest);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace snipgate
