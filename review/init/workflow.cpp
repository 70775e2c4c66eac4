#include "review/init/workflow.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <utility>

#include "snipgate/printable.h"

namespace snipgate::init {

Result<std::string> workflow_text(const WorkflowSettings& settings) {
  static const RE2 kAction(R"(\w[\w.-]*(/[\w.-]+)+@\w[\w./-]*|\./[\w./-]*)");
  if (!RE2::FullMatch(settings.action, kAction)) {
    return Error{
        "--workflow: name the repository where you keep snipgate, and a commit of it, as in "
        "OWNER/snipgate@COMMIT"};
  }
  // Other characters have a meaning in YAML or in GitHub's patterns.
  static const RE2 kPlainBranch(R"(\w[\w./-]*)");
  const std::string branches = RE2::FullMatch(settings.default_branch, kPlainBranch)
                                   ? fmt::format("\"{}\"", settings.default_branch)
                                   : "main, master";
  static const RE2 kReleaseTag(R"(.*@v(\d+\.\d+\.\d+))");
  std::string version;
  const bool is_release = RE2::FullMatch(settings.action, kReleaseTag, &version);
  std::string text = fmt::format(R"(name: snipgate
on:
  pull_request:
  merge_group:
  # Pull requests share only the cache that the default branch fills.
  push:
    branches: [{}]
permissions:
  contents: read
jobs:
  gate:
    # A branch's first push has nothing to be compared with.
    if: github.event.created != true
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: {}
        with:
)",
                                 branches, settings.action);
  using Values = std::vector<std::string>;
  const auto given = [](bool is_given, std::string_view value) {
    return is_given ? Values{std::string(value)} : Values();
  };
  const std::vector<std::pair<std::string_view, Values>> inputs = {
      {"version", given(is_release, version)},
      {"working-directory", given(settings.folder != ".", settings.folder)},
      {"policy", {settings.policy}},
      {"accept", {"snipgate-accepted.toml"}},
      {"inputs", settings.inputs},
      {"outputs", settings.outputs},
      {"field", given(settings.field.has_value(), settings.field.value_or(""))},
      {"skip-tool", settings.skipped_tools},
      {"baseline", given(!settings.outputs.empty(), kBaselinePath)}};
  static const RE2 kBare(R"([A-Za-z][\w-]*[./][\w./-]+)");
  for (const auto& [key, values] : inputs) {
    for (const std::string& value : values) {
      // GitHub evaluates `${{`, however it is quoted.
      if (printable(value) != value || value.find("${{") != std::string::npos ||
          value.starts_with(' ')) {
        return Error{fmt::format("--workflow: a workflow cannot hold the name `{}`", value)};
      }
    }
    if (values.size() == 1 && RE2::FullMatch(values.front(), kBare)) {
      text += fmt::format("          {}: {}\n", key, values.front());
    } else if (!values.empty()) {
      text += fmt::format("          {}: |-\n            {}\n", key,
                          fmt::join(values, "\n            "));
    }
  }
  return text;
}

}  // namespace snipgate::init
