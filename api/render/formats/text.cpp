// The format `text`: output for a person, in the manner of a compiler.
#include <fmt/format.h>

#include <algorithm>

#include "analyzer/source/text.h"
#include "api/render/check_summary.h"
#include "api/render/formats.h"
#include "api/render/preview.h"
#include "base/terminal.h"

namespace snipgate {
namespace {

// In code points: what is shown of a long line, and how much of that comes before the caret.
constexpr std::size_t kExcerptLength = 110;
constexpr std::size_t kExcerptLead = 40;
constexpr std::size_t kMostShownOutputs = 20;

std::string_view source_line(std::string_view source, std::uint32_t line) {
  for (; line > 1; --line) {
    take_field(source, "\n");
  }
  return take_field(source, "\n");
}

struct Excerpt {
  std::string line;
  std::size_t indent = 0;
  std::size_t carets = 0;
};

// `begin` and `end` count code points from 0.
Excerpt excerpt(std::string_view line, std::size_t begin, std::size_t end) {
  std::string spaced(line);
  std::ranges::replace(spaced, '\t', ' ');
  const std::vector<Glyph> glyphs = glyphs_of(spaced);
  const bool cut = glyphs.size() > kExcerptLength && begin > kExcerptLead;
  const std::size_t first = cut ? begin - kExcerptLead : 0;
  Excerpt shown{cut ? "…" : "", cut ? 1U : 0U};
  for (std::size_t at = first; at < glyphs.size(); ++at) {
    if (at == first + kExcerptLength) {
      shown.line += "…";
      break;
    }
    shown.line += glyphs[at].text;
    shown.indent += at < begin ? glyphs[at].width : 0;
    shown.carets += at >= begin && at < end ? glyphs[at].width : 0;
  }
  return shown;
}

std::string heading(std::string_view kind, std::string_view id, std::string_view message,
                    const Painter& paint) {
  return fmt::format(
      "{}: {}\n",
      paint(kind == "warning" ? ink::kYellow : ink::kRed, fmt::format("{}[{}]", kind, id)),
      paint(ink::kBold, printable(message)));
}

std::string hint_line(std::size_t margin, std::string_view hint, const Painter& paint) {
  return hint.empty() ? ""
                      : fmt::format("{:{}} {} {}\n", "", margin, paint(ink::kBlue, "= hint:"),
                                    printable(hint));
}

// Empty where there is no source.
std::optional<QuotedLine> quote_from(std::string_view source, const Finding& finding) {
  if (source.empty()) {
    return std::nullopt;
  }
  return QuotedLine{std::string(source_line(source, finding.line)), finding.column - 1,
                    finding.end_line == finding.line ? finding.end_column - 1 : SIZE_MAX};
}

// The place, the source line with a caret, and the hint.
std::string located(const std::string& path, const Finding& finding,
                    const std::optional<QuotedLine>& quote, const Painter& paint) {
  const std::string number = std::to_string(finding.line);
  const std::string margin(number.size(), ' ');
  std::string text = fmt::format("{}{} {}:{}:{}\n", margin, paint(ink::kBlue, "-->"),
                                 printable(path), finding.line, finding.column);
  if (quote) {
    const Excerpt shown = excerpt(quote->text, quote->begin, quote->end);
    const std::string bar = paint(ink::kBlue, "|");
    text += fmt::format("{0} {1}\n{2} {1} {3}\n{0} {1} {4}{5}\n", margin, bar,
                        paint(ink::kBlue, number), shown.line, std::string(shown.indent, ' '),
                        paint(ink::kRed, std::string(std::max<std::size_t>(shown.carets, 1), '^')));
  }
  return text + hint_line(margin.size(), finding.hint, paint);
}

std::string findings_as_text(const CheckedPart& part, const Painter& paint) {
  const std::vector<Finding>& findings = part.findings;
  std::string text;
  for (std::size_t at = 0; at < std::min(findings.size(), kMostShownFindings); ++at) {
    const Finding& finding = findings[at];
    const std::optional<QuotedLine> quote = at < part.quotes.size() && !part.quotes[at].text.empty()
                                                ? part.quotes[at]
                                                : quote_from(part.source, finding);
    text += heading(severity_name(finding.severity), finding.rule, finding.message, paint) +
            located(part.path, finding, quote, paint) + "\n";
  }
  if (findings.size() > kMostShownFindings) {
    text += fmt::format("... and {} more; --format json lists them all.\n\n",
                        findings.size() - kMostShownFindings);
  }
  return text;
}

std::string error_as_text(const CheckedFile& file, const RunResult& result, const Painter& paint) {
  const RunError& error = *result.error;
  const std::string text = heading(status_name(result.status), error.type, error.message, paint);
  if (!error.line) {
    return text + hint_line(1, error.hint, paint);
  }
  const std::string_view line = source_line(file.report.source, *error.line);
  const auto column =
      static_cast<std::uint32_t>(std::min(line.find_first_not_of(" \t"), line.size()) + 1);
  const Finding place{
      .line = *error.line, .column = column, .end_line = *error.line + 1, .hint = error.hint};
  return text + located(file.path, place, quote_from(file.report.source, place), paint);
}

std::string section(std::string_view title, const PrintedText& printed, const Painter& paint) {
  if (printed.text.empty()) {
    return "";
  }
  return fmt::format("{}{}\n{}", paint(ink::kBold, title), printed.truncated ? " (cut short)" : "",
                     marked_lines(printed.text, "  " + paint(ink::kBlue, "|") + " "));
}

constexpr std::string_view kExplainAdvice = "`snipgate explain RULE` says more.";

class CheckAsText : public CheckWriter {
 public:
  CheckAsText(CheckHeading heading, Painter paint, TextSink sink)
      : heading_(std::move(heading)), paint_(paint), sink_(std::move(sink)) {}

  void add(const CheckedPart& part) override {
    counts_.add(part);
    if (part.findings.empty() || part.is_refused_as_marked()) {
      return;
    }
    if (part.kind != PartKind::kOutput || ++outputs_ <= kMostShownOutputs) {
      sink_(findings_as_text(part, paint_));
    }
  }

  void finish(const CheckEnding& ending) override {
    if (outputs_ > kMostShownOutputs) {
      sink_(fmt::format("... and {} more outputs with findings; --format json lists them all.\n\n",
                        outputs_ - kMostShownOutputs));
    }
    const std::string under = " under the policy " + printable(heading_.policy) + ".";
    for (const std::string& line : ending_lines(ending)) {
      sink_(printable(line) + "\n");
    }
    if (!counts_.empty()) {
      const bool allowed = counts_.all_passed();
      const std::size_t unread = ending.unread.size();
      sink_(fmt::format("{}: {}{}{}{}\n",
                        allowed ? paint_(ink::kGreen, "allowed") : paint_(ink::kRed, "denied"),
                        counts_.phrase(), under,
                        unread == 0 ? "" : " Not checked: " + counted(unread, "path") + ".",
                        allowed ? "" : " " + std::string(kExplainAdvice)));
    }
    if (ending.outputs) {
      const std::size_t broken = ending.outputs->broken;
      sink_(
          fmt::format("{}: {}{}{}\n",
                      ending.passed ? paint_(ink::kGreen, "passed") : paint_(ink::kRed, "failed"),
                      counted(ending.outputs->total, "output"), under,
                      broken == 0 ? "" : " Not checked: " + counted(broken, "broken line") + "."));
    }
  }

 private:
  CheckHeading heading_;
  Painter paint_;
  TextSink sink_;
  CheckCounts counts_;
  // Those with findings.
  std::size_t outputs_ = 0;
};

}  // namespace

std::unique_ptr<CheckWriter> check_as_text(CheckHeading heading, const RenderOptions& options,
                                           TextSink sink) {
  return std::make_unique<CheckAsText>(std::move(heading), Painter{options.colour},
                                       std::move(sink));
}

std::string cell_as_text(const CheckedFile& file, const RunResult& result,
                         const RenderOptions& options) {
  const Painter paint{options.colour};
  const std::string findings = findings_as_text(
      {.path = file.path, .findings = result.findings, .source = file.report.source}, paint);
  std::string notes;
  for (const std::string& notice : result.notices) {
    notes += fmt::format("{}: {}\n", paint(ink::kYellow, "note"), notice);
  }
  if (result.status == RunStatus::kDenied) {
    return findings + notes;
  }
  std::string text = findings + section("stdout", result.standard_output, paint) +
                     section("stderr", result.standard_error, paint);
  for (const Display& display : result.displays) {
    text += section("display", {display.text, display.truncated}, paint);
  }
  if (!result.calls.empty()) {
    notes += fmt::format("{}: {}\n", paint(ink::kGreen, "called"), summary_of_calls(result.calls));
  }
  for (const Artifact& artifact : result.artifacts) {
    notes += fmt::format("{}: {} ({})\n", paint(ink::kGreen, "file"), printable(artifact.name),
                         counted(artifact.content.size(), "byte"));
  }
  if (result.error) {
    return text + error_as_text(file, result, paint) +
           marked_lines(result.error->detail, "  " + paint(ink::kBlue, "|") + " ") + notes;
  }
  text += section("result", excerpt_of_result(result), paint);
  text += needs_preview(result) ? preview(*result.table, options.width, paint) : "";
  return text + notes;
}

std::string run_as_text(const CheckedFile& file, const RunResult& result,
                        const RenderOptions& options) {
  const Painter paint{options.colour};
  std::string text = cell_as_text(file, result, options);
  if (result.status == RunStatus::kDenied) {
    text += fmt::format("{}: {}; nothing was run. {}\n", paint(ink::kRed, "denied"),
                        counted(result.findings.size(), "finding"), kExplainAdvice);
  } else if (!result.error && !result.table && !result.result && result.artifacts.empty() &&
             result.displays.empty()) {
    text += fmt::format("{}: the code ran to its end.\n", paint(ink::kGreen, "ok"));
  }
  return text;
}

std::string doctor_as_text(const HostReport& report, const RenderOptions& options) {
  const Painter paint{options.colour};
  std::size_t widest = 0;
  for (const HostCheck& it : report.checks) {
    widest = std::max(widest, it.name.size());
  }
  std::string text;
  for (const HostCheck& it : report.checks) {
    const std::string state =
        it.available  ? paint(ink::kGreen, "ok     ")
        : it.required ? paint(ink::kRed, it.name.starts_with("trial") ? "failed " : "missing")
                      : paint(ink::kYellow, "absent ");
    text += fmt::format("{}  {:{}}  {}\n", state, it.name, widest, printable(it.detail));
    text += hint_line(widest + 10, it.advice, paint);
  }
  if (!report.ready() && std::ranges::all_of(report.checks, [](const HostCheck& it) {
        return it.available || !it.required || it.name.starts_with("trial of ");
      })) {
    return text + "\nThe sandbox works, but snippets that use what has failed do not.\n";
  }
  return text + (report.ready() ? "\nSnippets can run here.\n"
                                : "\nSnippets cannot run here until what is missing is supplied. "
                                  "`snipgate check` works all the same.\n");
}

}  // namespace snipgate
