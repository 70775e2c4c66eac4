// A lint's reports, as text, as JSON or for a CI system.
#include <fmt/format.h>

#include <algorithm>

#include "api/render/formats.h"
#include "api/render/gate/writers.h"
#include "api/render/json.h"
#include "base/terminal.h"
#include "review/lint/report.h"

namespace snipgate {
namespace {

bool all_passed(const std::vector<LintedPolicy>& policies) {
  return std::all_of(policies.begin(), policies.end(),
                     [](const LintedPolicy& it) { return it.passed(); });
}

Finding finding_of_problem(const lint::Problem& it) {
  return {it.id,
          it.warning ? Severity::kWarning : Severity::kError,
          it.place.line,
          it.place.column,
          it.place.end_line,
          it.place.end_column,
          it.message,
          it.hint};
}

std::string lint_summary(const LintedPolicy& it) {
  const lint::LintReport& report = it.report;
  const std::size_t errors = report.count_errors();
  const std::size_t warnings = report.problems.size() - errors;
  return fmt::format("the policy {} has {}{}{}{}.", it.description,
                     errors == 0 ? "no errors" : counted(errors, "error"),
                     warnings == 0 ? "" : " and " + counted(warnings, "warning"),
                     report.loads() ? "" : ", and does not load",
                     report.accepted.empty()
                         ? ""
                         : "; " + counted(report.accepted.size(), "problem") + " accepted");
}

std::string lint_as_text(const std::vector<LintedPolicy>& policies, const Painter& paint) {
  std::string text;
  for (const LintedPolicy& policy : policies) {
    for (const lint::Problem& it : policy.report.problems) {
      text += fmt::format("{}:{}:{}: {}: {}\n", printable(it.path), it.place.line, it.place.column,
                          it.warning ? paint(ink::kYellow, "warning[" + it.id + "]")
                                     : paint(ink::kRed, "error[" + it.id + "]"),
                          paint(ink::kBold, printable(it.message)));
      if (!it.hint.empty()) {
        text += fmt::format("  {} {}\n", paint(ink::kBlue, "= hint:"), printable(it.hint));
      }
    }
    if (policy.error.empty()) {
      text += fmt::format(
          "{}: {}\n", policy.passed() ? paint(ink::kGreen, "passed") : paint(ink::kRed, "failed"),
          printable(lint_summary(policy)));
    }
  }
  // It ends up in a CI system's log too.
  return without_log_commands(text);
}

nlohmann::ordered_json text_or_null(const std::string& text) {
  return text.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
}

nlohmann::ordered_json problems_json(const std::vector<lint::Problem>& problems) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const lint::Problem& it : problems) {
    nlohmann::ordered_json& one =
        list.emplace_back(findings_json({finding_of_problem(it)}).front());
    one["path"] = it.path;
    one["entry"] = text_or_null(it.entry);
    one["suggestion"] = text_or_null(it.suggestion);
    if (!it.reason.empty()) {
      one["reason"] = it.reason;
    }
  }
  return list;
}

std::string lint_as_json(const std::vector<LintedPolicy>& policies) {
  nlohmann::ordered_json results = nlohmann::ordered_json::array();
  nlohmann::ordered_json errors = nlohmann::ordered_json::array();
  for (const LintedPolicy& it : policies) {
    if (!it.error.empty()) {
      errors.push_back({{"message", it.error}});
      continue;
    }
    results.push_back(
        {{"path", text_or_null(it.path)},
         {"policy", {{"name", it.report.name}, {"digest", text_or_null(it.report.digest)}}},
         {"loads", it.report.loads()},
         {"passed", it.passed()},
         {"findings", problems_json(it.report.problems)},
         {"accepted", problems_json(it.report.accepted)}});
  }
  return serialise(
      {{"version", 1}, {"passed", all_passed(policies)}, {"results", results}, {"errors", errors}});
}

// One for each file of the chain that has a problem, or else one for the policy.
std::vector<GateItem> gate_items_of(const LintedPolicy& policy) {
  if (policy.report.problems.empty()) {
    return {{.path = policy.path,
             .part = policy.path.empty() ? policy.report.name : "",
             .passed = policy.passed(),
             .error = policy.error}};
  }
  std::vector<GateItem> items;
  for (const lint::Problem& it : policy.report.problems) {
    if (items.empty() || items.back().path != it.path) {
      items.push_back({.path = it.path});
    }
    items.back().findings.push_back(finding_of_problem(it));
    items.back().passed = items.back().passed && it.warning;
  }
  return items;
}

}  // namespace

std::string render_lint(const std::vector<LintedPolicy>& policies, std::string_view format,
                        bool colour) {
  std::string text;
  const auto writer = gate_writer(
      format, {"snipgate policy lint", policies.size() == 1 ? policies[0].description : ""},
      [&text](std::string_view part) { text += part; });
  if (!writer) {
    return format == "json" ? lint_as_json(policies) : lint_as_text(policies, {colour});
  }
  std::vector<std::string> summary;
  for (const LintedPolicy& policy : policies) {
    for (const GateItem& item : gate_items_of(policy)) {
      writer->add(item);
    }
    if (policy.error.empty()) {
      summary.push_back("T" + lint_summary(policy).substr(1));
    }
  }
  writer->finish(all_passed(policies), summary);
  return text;
}

}  // namespace snipgate
