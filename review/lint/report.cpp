// Writes the reports of `policy lint` as text, as JSON or for a CI system.
#include "review/lint/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/render/gate.h"
#include "api/render/json.h"
#include "api/render/wording.h"
#include "base/json_or_null.h"
#include "base/terminal.h"

namespace snipgate {
namespace {

bool all_passed(const std::vector<lint::LintReport>& policies) {
  return std::ranges::all_of(policies, &lint::LintReport::passed);
}

std::string lint_summary(const lint::LintReport& report) {
  const std::size_t errors = report.count_errors();
  const std::size_t warnings = report.findings.size() - errors;
  return fmt::format("the policy {} has {}{}{}{}.", report.description,
                     errors == 0 ? "no errors" : counted(errors, "error"),
                     warnings == 0 ? "" : " and " + counted(warnings, "warning"),
                     report.loads() ? "" : ", and does not load",
                     report.accepted.empty()
                         ? ""
                         : "; " + counted(report.accepted.size(), "problem") + " accepted");
}

std::string lint_as_text(const std::vector<lint::LintReport>& policies, const Painter& paint) {
  std::string text;
  for (const lint::LintReport& policy : policies) {
    for (const lint::LintFinding& it : policy.findings) {
      text += fmt::format("{}:{}:{}: {}: {}\n", printable(it.path), it.line, it.column,
                          it.is_warning() ? paint(ink::kYellow, "warning[" + it.rule + "]")
                                          : paint(ink::kRed, "error[" + it.rule + "]"),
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

nlohmann::ordered_json lint_findings_json(const std::vector<lint::LintFinding>& findings) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const lint::LintFinding& it : findings) {
    nlohmann::ordered_json& one = list.emplace_back(findings_json({it}).front());
    one["path"] = it.path;
    one["entry"] = json_or_null(it.entry);
    one["suggestion"] = json_or_null(it.suggestion);
    if (!it.reason.empty()) {
      one["reason"] = it.reason;
    }
  }
  return list;
}

std::string lint_as_json(const std::vector<lint::LintReport>& policies) {
  nlohmann::ordered_json results = nlohmann::ordered_json::array();
  nlohmann::ordered_json errors = nlohmann::ordered_json::array();
  for (const lint::LintReport& it : policies) {
    if (!it.error.empty()) {
      errors.push_back({{"message", it.error}});
      continue;
    }
    results.push_back({{"path", json_or_null(it.path)},
                       {"policy", {{"name", it.name}, {"digest", json_or_null(it.digest)}}},
                       {"loads", it.loads()},
                       {"passed", it.passed()},
                       {"findings", lint_findings_json(it.findings)},
                       {"accepted", lint_findings_json(it.accepted)}});
  }
  return serialise(
      {{"version", 1}, {"passed", all_passed(policies)}, {"results", results}, {"errors", errors}});
}

// One item for each file that has a finding, or else one for the policy.
std::vector<GateItem> gate_items_of(const lint::LintReport& policy) {
  if (policy.findings.empty()) {
    return {{.path = policy.path,
             .part = policy.path.empty() ? policy.name : "",
             .passed = policy.passed(),
             .error = policy.error}};
  }
  std::vector<GateItem> items;
  for (const lint::LintFinding& it : policy.findings) {
    if (items.empty() || items.back().path != it.path) {
      items.push_back({.path = it.path});
    }
    items.back().findings.push_back(it);
    items.back().passed = items.back().passed && it.is_warning();
  }
  return items;
}

}  // namespace

std::string render_lint(const std::vector<lint::LintReport>& policies, std::string_view format,
                        bool colour) {
  std::string text;
  const auto writer = gate_writer(
      format, {"snipgate policy lint", policies.size() == 1 ? policies[0].description : ""},
      [&text](std::string_view part) { text += part; });
  if (!writer) {
    return format == "json" ? lint_as_json(policies) : lint_as_text(policies, {colour});
  }
  std::vector<std::string> summary;
  for (const lint::LintReport& policy : policies) {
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
