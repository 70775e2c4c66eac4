// An audit's report, as text or as JSON.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/render/json.h"
#include "api/render/wording.h"
#include "base/terminal.h"
#include "snipgate/review.h"

namespace snipgate {
namespace {

std::string audit_as_json(const AuditReport& report) {
  using Document = nlohmann::ordered_json;
  Document problems = Document::array();
  for (const AuditProblem& it : report.problems) {
    problems.push_back(
        {{"kind", it.kind}, {"subject", it.subject}, {"path", it.path}, {"message", it.message}});
  }
  return serialise({{"version", 1},
                    {"policy", {{"name", report.policy_name}, {"digest", report.policy_digest}}},
                    {"python", {{"executable", report.python}, {"version", report.python_version}}},
                    {"clean", report.problems.empty()},
                    {"crawled", report.crawled},
                    {"skipped", report.skipped},
                    {"values", report.values_seen},
                    {"recorded", report.recorded},
                    {"problems", problems}});
}

std::string audit_as_text(const AuditReport& report, const Painter& paint) {
  std::string text;
  for (const AuditProblem& it : report.problems) {
    text += fmt::format("{} {}\n  {}\n", paint(ink::kRed, it.kind + ":"),
                        paint(ink::kBold, printable(it.subject)), printable(it.message));
    if (it.subject.substr(0, it.subject.find('(')) != it.path) {
      text += paint(ink::kFaint, "  at " + printable(it.path)) + "\n";
    }
  }
  text += text.empty() ? "" : "\n";
  if (!report.crawled.empty()) {
    text += printable(fmt::format("Crawled {}: {} values, {} suspects recorded as harmless.",
                                  fmt::join(report.crawled, ", "), report.values_seen,
                                  report.recorded)) +
            "\n";
  }
  if (!report.skipped.empty()) {
    text += printable(fmt::format("Skipped, not installed: {}.", fmt::join(report.skipped, ", "))) +
            "\n";
  }
  const std::size_t count = report.problems.size();
  return text + fmt::format("{} on Python {} ({}): {}\n", printable(report.policy_name),
                            printable(report.python_version), printable(report.python),
                            count == 0 ? paint(ink::kGreen, "clean")
                                       : paint(ink::kRed, counted(count, "problem")));
}

}  // namespace

std::string render_audit(const AuditReport& report, const RenderOptions& options) {
  return options.format == Format::kJson ? audit_as_json(report)
                                         : audit_as_text(report, {options.colour});
}

}  // namespace snipgate
