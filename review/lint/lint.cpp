#include "review/lint/lint.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "analyzer/policy/spelling.h"
#include "base/sort_unique.h"
#include "review/lint/context.h"

namespace snipgate::lint {
namespace {

// Entries are compared in pairs.
constexpr std::size_t kMostEntries = 10'000;

std::vector<LintFinding> run_passes(const PolicyTrace& trace) {
  std::size_t entries = 0;
  for (const PolicyLayer& layer : trace.layers) {
    entries += layer.written.size() + layer.acceptances.size();
  }
  if (entries > kMostEntries) {
    return {
        LintFinding(trace.layers.back().path, {}, Severity::kError, "too-large",
                    fmt::format("The policy has more than {} entries, which is too many to lint.",
                                kMostEntries))};
  }
  LintContext context(trace);
  find_shadowed_entries(context);
  find_risky_grants(context);
  find_bad_patterns(context);
  // If a parent could not be read, an entry that seems dead or unknown may be neither.
  if (trace.whole) {
    find_unknown_names(context);
    find_dead_entries(context);
    find_bad_limits(context);
    find_redundant_entries(context);
  }
  std::vector<LintFinding> findings = context.findings();
  if (const PolicyLayer& first = trace.layers.front();
      trace.whole && first.profile.empty() && !context.last("imports.allow")) {
    findings.emplace_back(first.path, TomlPlace(), Severity::kWarning, "missing-extends",
                          "The policy extends no profile and allows no import.",
                          R"(Start it with `extends = "data"`, or write `imports.allow`.)");
  }
  return findings;
}

LintFinding unused(const Acceptance& acceptance, const std::string& path,
                   const std::vector<LintFinding>& open) {
  std::vector<std::string_view> ids;
  std::vector<std::string_view> entries;
  for (const LintFinding& finding : open) {
    if (finding.entry == acceptance.entry) {
      ids.push_back(finding.rule);
    } else if (finding.rule == acceptance.id) {
      entries.push_back(finding.entry);
    }
  }
  LintFinding finding(
      path, acceptance.place, Severity::kWarning, "unused-acceptance",
      fmt::format(R"(There is no `{}` of "{}" to accept.)", acceptance.id, acceptance.entry),
      "Remove it, or it will let that pass unseen later.");
  finding.suggest(ids.empty() ? likely_meant(acceptance.entry, entries) : ids.front());
  return finding;
}

void apply_acceptances(const PolicyTrace& trace, LintReport& report) {
  std::vector<LintFinding> unused_ones;
  for (const PolicyLayer& layer : trace.layers) {
    for (const Acceptance& acceptance : layer.acceptances) {
      bool is_used = false;
      for (LintFinding& finding : report.findings) {
        if (finding.rule == acceptance.id && finding.entry == acceptance.entry) {
          finding.reason = acceptance.reason;
          is_used = true;
        }
      }
      // A parent's acceptance may be for a grant that this file takes back.
      if (!is_used && report.loads() && &layer == &trace.layers.back()) {
        unused_ones.push_back(unused(acceptance, layer.path, report.findings));
      }
    }
  }
  const auto is_accepted = [](const LintFinding& finding) { return !finding.reason.empty(); };
  std::ranges::copy_if(report.findings, std::back_inserter(report.accepted), is_accepted);
  std::erase_if(report.findings, is_accepted);
  report.findings.insert(report.findings.end(), unused_ones.begin(), unused_ones.end());
}

void sort_findings(const PolicyTrace& trace, std::vector<LintFinding>& findings) {
  const auto rank = [&trace](const LintFinding& it) {
    const auto layer = std::ranges::find_if(
        trace.layers, [&it](const PolicyLayer& one) { return one.path == it.path; });
    return std::tuple(layer, it.line, it.column, std::string_view(it.message));
  };
  sort_unique(findings, rank);
}

}  // namespace

void LintFinding::suggest(std::string_view spelling) {
  if (!spelling.empty()) {
    suggestion = spelling;
    hint = fmt::format("Did you mean `{}`?", spelling);
  }
}

std::size_t LintReport::count_errors() const {
  return std::ranges::count_if(findings, [](const LintFinding& it) { return !it.is_warning(); });
}

LintReport lint_policy(const PolicyTrace& trace) {
  const std::vector<LintFinding> errors = load_errors(trace);
  LintReport report{.name = trace.policy.name,
                    .digest = errors.empty() ? trace.policy.digest : "",
                    .findings = run_passes(trace)};
  apply_acceptances(trace, report);
  report.findings.insert(report.findings.end(), errors.begin(), errors.end());
  sort_findings(trace, report.findings);
  sort_findings(trace, report.accepted);
  return report;
}

std::string one_line(const LintFinding& finding) {
  return fmt::format("{}:{}:{}: {}{}{}", finding.path, finding.line, finding.column,
                     finding.message, finding.hint.empty() ? "" : " ", finding.hint);
}

}  // namespace snipgate::lint
