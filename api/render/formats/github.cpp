// The format `github`: workflow commands of GitHub Actions, which become annotations.
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "analyzer/source/text.h"
#include "api/render/formats.h"

namespace snipgate {
namespace {

// The runner decodes these again. In a property, `:` and `,` would end it.
std::string command_text(std::string_view text, std::string_view special = "%") {
  std::string encoded;
  for (const char c : without_log_commands(printable(text))) {
    encoded +=
        special.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

std::string command_property(std::string_view text) { return command_text(text, "%:,"); }

// GitHub reads it from the top of the workspace, wherever the step runs.
std::string annotated_path(const std::string& path) {
  const char* workspace = std::getenv("GITHUB_WORKSPACE");
  std::error_code ignored;
  const std::filesystem::path inside =
      workspace != nullptr
          ? std::filesystem::absolute(path, ignored)
                .lexically_normal()
                .lexically_relative(std::filesystem::weakly_canonical(workspace, ignored))
          : "";
  return inside.empty() || *inside.begin() == ".." ? path.substr(path.starts_with("./") ? 2 : 0)
                                                   : inside.string();
}

std::string properties_of(const GateItem& item, const Finding& finding) {
  std::string text =
      "title=" + command_property(finding.rule + (item.part.empty() ? "" : " (" + item.part + ")"));
  if (item.path.empty()) {
    return text;
  }
  text += ",file=" + command_property(annotated_path(item.path));
  if (finding.line > 0) {
    text +=
        fmt::format(",line={},endLine={}", finding.line, std::max(finding.line, finding.end_line));
  }
  // Columns are taken only within one line.
  if (finding.line > 0 && finding.end_line == finding.line &&
      finding.end_column >= finding.column) {
    text += fmt::format(",col={},endColumn={}", finding.column, finding.end_column);
  }
  return text;
}

class GithubWriter : public GateWriter {
 public:
  using GateWriter::GateWriter;

  void add(const GateItem& item) override {
    std::string example;
    for (std::string_view rest = item.example; !rest.empty();) {
      example += "%0A    " + command_text(take_field(rest, "\n"));
    }
    for (const Finding& finding : findings_to_show(item)) {
      // The log shows only the message, so that says where it is.
      const std::string place =
          item.path.empty()
              ? ""
              : item.path + (finding.line > 0 ? fmt::format(":{}: ", finding.line) : ": ");
      write(fmt::format("::{} {}::{}{}\n", severity_name(finding.severity),
                        properties_of(item, finding),
                        command_text(place + message_and_hint(finding)), example));
    }
  }

  void finish(bool passed, const std::vector<std::string>& summary) override {
    const auto say = [this](const std::string& text) {
      write(without_log_commands(printable(heading().command + ": " + text)) + "\n");
    };
    if (!heading().policy.empty()) {
      say("policy " + heading().policy);
    }
    for (const std::string& line : summary) {
      say(line);
    }
    say(passed ? "passed" : "failed");
  }
};

}  // namespace

std::unique_ptr<GateWriter> github_writer(GateHeading heading, TextSink sink) {
  return std::make_unique<GithubWriter>(std::move(heading), std::move(sink));
}

}  // namespace snipgate
