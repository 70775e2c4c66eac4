#include "api/render/gate.h"

#include <re2/re2.h>

#include <array>
#include <span>

#include "base/contains.h"
#include "rules/registry.h"

namespace snipgate {

// The files of findings/, by path. They describe the findings that are not rules of the check.
std::span<const std::pair<std::string_view, std::string_view>> finding_pages();

std::vector<Finding> findings_to_show(const GateItem& item) {
  std::vector<Finding> findings = item.findings;
  if (!item.error.empty()) {
    findings.push_back({.rule = "not-checked", .line = 0, .message = item.error});
  }
  if (findings.empty() && !item.passed) {
    findings.push_back({.rule = "failed", .line = 0, .message = "This has not passed."});
  }
  return findings;
}

Importance importance_of(const Finding& finding) {
  static constexpr auto kAboutTheGate =
      std::to_array<std::string_view>({"policy-looser", "policy-mixed", "risky-grant",
                                       "approval-rate", "prompt-drift", "not-checked"});
  if (contains(kAboutTheGate, finding.rule)) {
    return Importance::kGate;
  }
  for (const Rule& rule : all_rules()) {
    if (rule.id == finding.rule && rule.find != nullptr && !rule.quality) {
      return Importance::kSafety;
    }
  }
  return Importance::kOther;
}

std::string_view page_about(const std::string& id) {
  const std::string wanted = "findings/" + id + ".md";
  for (const auto& [path, page] : finding_pages()) {
    if (path == wanted) {
      return page;
    }
  }
  return rule_page(id);
}

std::string message_and_hint(const Finding& finding) {
  return finding.message + (finding.hint.empty() ? "" : " ") + finding.hint;
}

std::string without_log_commands(std::string_view text, std::string_view bracket,
                                 std::string_view colon) {
  std::string escaped(text);
  if (text.find("##") == std::string_view::npos && text.find("::") == std::string_view::npos) {
    return escaped;
  }
  const auto after_group = [](std::string_view replacement) {
    std::string rewrite(replacement);
    RE2::GlobalReplace(&rewrite, R"(\\)", R"(\\\\)");
    return "\\1" + rewrite;
  };
  static const RE2 kAnywhere(R"((?i)(##(?:vso)?)\[)");
  static const RE2 kAtTheStart(R"((?m)^([\t\p{Z}]*:):)");
  RE2::GlobalReplace(&escaped, kAnywhere, after_group(bracket));
  RE2::GlobalReplace(&escaped, kAtTheStart, after_group(colon));
  return escaped;
}

}  // namespace snipgate
