// The format `agent`: feedback for a model. It holds no source or cells, and of the snippet's own
// text only what the policy lets out: printed text, displays, `result`, an exception's message and
// the names of files.
#include <fmt/format.h>

#include <algorithm>

#include "api/render/check_summary.h"
#include "api/render/formats.h"
#include "api/render/preview.h"
#include "snipgate/tool.h"

namespace snipgate {
namespace {

// More than a model repairs in one turn.
constexpr std::size_t kMostListedFindings = 20;

std::string listed(const std::vector<Finding>& findings) {
  std::string text;
  for (std::size_t at = 0; at < std::min(findings.size(), kMostListedFindings); ++at) {
    const Finding& it = findings[at];
    text +=
        fmt::format("- {}{}, line {}, column {}: {} Hint: {}\n", it.is_warning() ? "warning: " : "",
                    it.rule, it.line, it.column, it.message, it.hint);
  }
  if (findings.size() > kMostListedFindings) {
    text += fmt::format("... and {} more.\n", findings.size() - kMostListedFindings);
  }
  return text;
}

std::string listed_notices(const std::vector<std::string>& notices) {
  std::string text;
  for (const std::string& notice : notices) {
    text += fmt::format("- note: {}\n", notice);
  }
  return text;
}

// The notices come first: a loss of state may be the cause of every finding.
std::string denial_text(const std::vector<Finding>& findings,
                        const std::vector<std::string>& notices = {}) {
  return "denied: the code was not run. Fix each finding and send the whole code again.\n" +
         listed_notices(notices) + listed(findings);
}

std::string status_line(const RunResult& result) {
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

class CheckForAgent : public CheckWriter {
 public:
  explicit CheckForAgent(TextSink sink) : sink_(std::move(sink)) {}

  // A lone result has no label, so the first waits to see whether another comes.
  void add(const CheckedPart& part) override {
    if (++parts_ == 2) {
      sink_(label_ + text_);
    }
    label_ = printable(part.path) + (part.line > 0 ? fmt::format(":{}: ", part.line) : ": ");
    text_ = part.is_refused_as_marked() ? "denied, as its mark asks\n"
            : part.passed               ? "allowed\n" + listed(part.findings)
                                        : denial_text(part.findings);
    if (parts_ > 1) {
      sink_(label_ + text_);
    }
  }

  void finish(const CheckEnding& ending) override {
    if (parts_ == 1) {
      sink_(text_);
    }
    // A model chose the names of the tools that were not checked.
    CheckEnding shown = ending;
    shown.left_out.unchecked_calls.clear();
    for (const std::string& line : ending_lines(shown)) {
      sink_(printable(line) + "\n");
    }
  }

 private:
  TextSink sink_;
  std::size_t parts_ = 0;
  std::string label_;
  std::string text_;
};

}  // namespace

std::unique_ptr<CheckWriter> check_for_agent(TextSink sink) {
  return std::make_unique<CheckForAgent>(std::move(sink));
}

std::string run_as_feedback(const RunResult& result) {
  if (result.status == RunStatus::kDenied) {
    return denial_text(result.findings, result.notices);
  }
  std::string text = status_line(result) + listed(result.findings) + listed_notices(result.notices);
  if (!result.calls.empty()) {
    text += fmt::format("- called: {}\n", summary_of_calls(result.calls));
  }
  std::string displays;
  for (const Display& display : result.displays) {
    displays += quoted("display", {display.text, display.truncated});
  }
  std::string files;
  for (const Artifact& artifact : result.artifacts) {
    files += artifact.name + "\n";
  }
  return text + quoted("exception", {result.error ? result.error->detail : ""}) +
         quoted("stdout", result.standard_output) + quoted("stderr", result.standard_error) +
         displays + quoted("result", excerpt_of_result(result)) + quoted("files", {files});
}

std::string tool_answer(const RunResult& result) {
  constexpr std::size_t kWidth = 200;
  const std::string feedback = run_as_feedback(result);
  return needs_preview(result)
             ? feedback + "df:\n" + marked_lines(preview(*result.table, kWidth, {}), "> ")
             : feedback;
}

}  // namespace snipgate
