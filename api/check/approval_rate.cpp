#include "api/check/approval_rate.h"

#include <algorithm>
#include <set>

namespace snipgate::prompts {
namespace {

// 0.8 less 0.1 is a little over 0.7 in binary. One output in 2^32 still shows.
bool reaches(double rate, double least) { return rate + 1e-12 >= least; }

}  // namespace

void ApprovalRate::add(const CheckedPart& output) {
  ++counts_.total;
  if (output.allowed) {
    ++counts_.approved;
  } else if (outcome_of(output) == PartOutcome::kBroken) {
    ++counts_.broken;
  } else if (outcome_of(output) == PartOutcome::kNoCode) {
    ++counts_.without_code;
  } else {
    ++counts_.refused;
    std::set<std::string_view> seen;
    for (const Finding& finding : output.findings) {
      if (finding.severity == Severity::kError && seen.insert(finding.rule).second) {
        ++rules_[finding.rule];
      }
    }
  }
}

OutputsSummary ApprovalRate::summary(const RateLimits& limits, const Validator& validator) const {
  OutputsSummary summary = counts_;
  summary.rules.assign(rules_.begin(), rules_.end());
  std::ranges::stable_sort(summary.rules, std::greater(), [](const auto& it) { return it.second; });
  summary.min_rate = limits.min_rate;
  summary.min_rate_met = reaches(summary.rate(), limits.min_rate.value_or(0));
  if (limits.baseline) {
    summary.baseline = {limits.baseline->rate(), limits.tolerance,
                        limits.baseline->policy_digest == validator.policy_digest(),
                        reaches(summary.rate(), limits.baseline->rate() - limits.tolerance)};
  }
  return summary;
}

}  // namespace snipgate::prompts
