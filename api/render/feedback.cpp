// Output for a model. It holds no source or cells, and of the snippet's own text only what the
// policy lets out: printed text, `result`, an exception's message and the names of files.
#include <fmt/format.h>

#include <algorithm>

#include "api/render/formats.h"

namespace snipgate {
namespace {

// More than a model repairs in one turn.
constexpr std::size_t kMostRepairs = 20;

std::string listed(const std::vector<Finding>& findings) {
  std::string text;
  for (std::size_t at = 0; at < std::min(findings.size(), kMostRepairs); ++at) {
    const Finding& it = findings[at];
    text += fmt::format("- {}{}, line {}, column {}: {} Hint: {}\n",
                        it.severity == Severity::kWarning ? "warning: " : "", it.rule, it.line,
                        it.column, it.message, it.hint);
  }
  if (findings.size() > kMostRepairs) {
    text += fmt::format("... and {} more.\n", findings.size() - kMostRepairs);
  }
  return text;
}

std::string repairs(const std::vector<Finding>& findings) {
  return "denied: the code was not run. Fix each finding and send the whole code again.\n" +
         listed(findings);
}

std::string headline(const RunResult& result) {
  if (result.error) {
    const RunError& error = *result.error;
    return fmt::format("{}: {}{}: {}{}\n", status_name(result.status), error.type,
                       error.line ? fmt::format(", line {}", *error.line) : "", error.message,
                       error.hint.empty() ? "" : " Hint: " + error.hint);
  }
  return result.table ? fmt::format("ok: `df` has {} and {}.\n", counted(result.table->rows, "row"),
                                    counted(result.table->columns.size(), "column"))
                      : "ok\n";
}

// With a mark before every line, the snippet's text cannot pass for ours.
std::string quoted(std::string_view title, const PrintedText& printed) {
  if (printed.text.empty()) {
    return "";
  }
  return fmt::format("{}{}:\n{}", title, printed.truncated ? " (cut short)" : "",
                     marked_lines(printed.text, "> "));
}

}  // namespace

std::string check_as_feedback(const std::vector<CheckedFile>& files) {
  std::string text;
  for (const CheckedFile& file : files) {
    text += files.size() > 1 ? printable(file.path) + ": " : "";
    text += file.report.allowed() ? "allowed\n" + listed(file.report.findings)
                                  : repairs(file.report.findings);
  }
  return text;
}

std::string run_as_feedback(const RunResult& result) {
  if (result.status == RunStatus::kDenied) {
    return repairs(result.findings);
  }
  std::string text = headline(result) + listed(result.findings);
  for (const std::string& notice : result.notices) {
    text += fmt::format("- note: {}\n", notice);
  }
  std::string files;
  for (const Artifact& artifact : result.artifacts) {
    files += artifact.name + "\n";
  }
  return text + quoted("exception", {result.error ? result.error->detail : ""}) +
         quoted("stdout", result.standard_output) + quoted("stderr", result.standard_error) +
         quoted("result", excerpt_of_result(result)) + quoted("files", {files});
}

}  // namespace snipgate
