#include "api/render/check_summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "api/render/formats.h"
#include "api/render/left_out.h"

namespace snipgate {
namespace {

constexpr std::size_t kMostFrequentRules = 10;

std::string percentage(double rate) { return fmt::format("{:.5g}%", rate * 100); }

std::string against_minimum(const OutputsSummary& outputs) {
  if (outputs.is_unchecked()) {
    return "No output had code that could be checked, so the minimum is not met.";
  }
  return fmt::format("The rate of {} {} the minimum of {}.", percentage(outputs.rate()),
                     outputs.min_rate_met ? "meets" : "is below",
                     percentage(outputs.min_rate.value_or(0)));
}

std::string against_baseline(double rate, const BaselineComparison& baseline) {
  return fmt::format("The rate of {} {} the baseline of {}{}.", percentage(rate),
                     baseline.rate_met ? "meets" : "is below", percentage(baseline.rate),
                     baseline.tolerance > 0
                         ? fmt::format(", less a tolerance of {}", percentage(baseline.tolerance))
                         : "");
}

}  // namespace

void CheckCounts::add(const CheckedPart& part) {
  if (part.kind == PartKind::kOutput) {
    return;
  }
  files_ += part.continues ? 0 : 1;
  file_has_failed_ = file_has_failed_ && part.continues;
  blocks_ += part.kind == PartKind::kBlock ? 1 : 0;
  without_code_ += outcome_of(part) == PartOutcome::kNoCode ? 1 : 0;
  counter_examples_ += part.is_refused_as_marked() ? 1 : 0;
  if (!part.passed) {
    findings_ += part.findings.size();
    failed_files_ += file_has_failed_ ? 0 : 1;
    file_has_failed_ = true;
  }
}

std::string CheckCounts::phrase() const {
  std::string files = counted(files_, "file");
  std::vector<std::string> details;
  if (!all_passed()) {
    files = fmt::format("{} in {} of {}", counted(findings_, "finding"), failed_files_, files);
  } else if (blocks_ > 0) {
    details.push_back(counted(blocks_, "block"));
    if (counter_examples_ > 0) {
      details.push_back(fmt::format("{} refused as marked", counter_examples_));
    }
  }
  if (without_code_ > 0) {
    details.push_back(without_code_ == files_ ? "no code was found, so nothing was checked"
                                              : counted(without_code_, "file") + " without code");
  }
  return details.empty() ? files : fmt::format("{} ({})", files, fmt::join(details, ", "));
}

std::vector<std::string> summary_lines(const OutputsSummary& outputs) {
  std::vector<std::string> lines = {
      fmt::format("Approved {} of {} ({}): {} refused, {} without code, {}.", outputs.approved,
                  counted(outputs.total, "output"), percentage(outputs.rate()), outputs.refused,
                  outputs.without_code, counted(outputs.broken, "broken line"))};
  std::string rules;
  for (std::size_t at = 0; at < std::min(outputs.rules.size(), kMostFrequentRules); ++at) {
    rules += fmt::format("{}{} ({})", at == 0 ? "" : ", ", outputs.rules[at].first,
                         outputs.rules[at].second);
  }
  if (!rules.empty()) {
    lines.push_back("Most frequent rules: " + rules + ".");
  }
  if (outputs.min_rate) {
    lines.push_back(against_minimum(outputs));
  }
  if (outputs.baseline) {
    lines.push_back(against_baseline(outputs.rate(), *outputs.baseline));
    const std::vector<std::string>& shortfalls = outputs.baseline->shortfalls;
    lines.insert(lines.end(), shortfalls.begin(), shortfalls.end());
    if (!shortfalls.empty()) {
      lines.emplace_back("If that is intended, record a new baseline with `--write-baseline`.");
    }
    if (!outputs.baseline->same_policy) {
      lines.emplace_back("The baseline was recorded under a different policy.");
    }
  }
  return lines;
}

std::vector<std::string> ending_lines(const CheckEnding& ending) {
  std::vector<std::string> lines = skipped_lines(ending.skipped);
  for (const std::vector<std::string>& more :
       {left_out_lines(ending.left_out),
        ending.outputs ? summary_lines(*ending.outputs) : std::vector<std::string>()}) {
    lines.insert(lines.end(), more.begin(), more.end());
  }
  return lines;
}

std::vector<std::string> failed_comparisons(const OutputsSummary& outputs) {
  std::vector<std::string> lines;
  if (!outputs.min_rate_met) {
    lines.push_back(against_minimum(outputs));
  }
  if (outputs.baseline && !outputs.baseline->rate_met) {
    lines.push_back(against_baseline(outputs.rate(), *outputs.baseline));
  }
  if (outputs.baseline) {
    lines.insert(lines.end(), outputs.baseline->shortfalls.begin(),
                 outputs.baseline->shortfalls.end());
  }
  return lines;
}

}  // namespace snipgate
