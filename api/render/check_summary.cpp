#include "api/render/check_summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/render/formats.h"

namespace snipgate {
namespace {

constexpr std::size_t kMostFrequentRules = 10;

std::string percentage(double rate) { return fmt::format("{:.5g}%", rate * 100); }

std::string against_minimum(const OutputsSummary& outputs) {
  return fmt::format("The rate of {} {} the minimum of {}.", percentage(outputs.rate()),
                     outputs.min_rate_met ? "meets" : "is below",
                     percentage(outputs.min_rate.value_or(0)));
}

std::string against_baseline(double rate, const BaselineComparison& baseline) {
  return fmt::format("The rate of {} {} the baseline of {}{}.", percentage(rate),
                     baseline.met ? "meets" : "is below", percentage(baseline.rate),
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
  counter_examples_ += part.is_refused_as_marked() ? 1 : 0;
  if (!part.passed) {
    findings_ += part.findings.size();
    failed_files_ += file_has_failed_ ? 0 : 1;
    file_has_failed_ = true;
  }
}

std::string CheckCounts::phrase() const {
  std::string files = counted(files_, "file");
  if (!all_passed()) {
    return fmt::format("{} in {} of {}", counted(findings_, "finding"), failed_files_, files);
  }
  if (blocks_ == 0) {
    return files;
  }
  return fmt::format(
      "{} ({}{})", files, counted(blocks_, "block"),
      counter_examples_ == 0 ? "" : fmt::format(", {} refused as marked", counter_examples_));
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
    if (!outputs.baseline->same_policy) {
      lines.emplace_back("The baseline was recorded under a different policy.");
    }
  }
  return lines;
}

std::vector<std::string> failed_comparisons(const OutputsSummary& outputs) {
  std::vector<std::string> lines;
  if (!outputs.min_rate_met) {
    lines.push_back(against_minimum(outputs));
  }
  if (outputs.baseline && !outputs.baseline->met) {
    lines.push_back(against_baseline(outputs.rate(), *outputs.baseline));
  }
  return lines;
}

}  // namespace snipgate
