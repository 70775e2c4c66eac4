#include "api/check/approval_rate.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "api/render/wording.h"

namespace snipgate::prompts {
namespace {

// No more are told apart, so that memory stays bounded.
constexpr std::size_t kMostDistinct = 50000;

// 0.8 less 0.1 is a little over 0.7 in binary. One output in 2^32 still shows.
bool reaches(double rate, double least) { return rate + 1e-12 >= least; }

// Traffic varies, so a sample may be a little smaller, and a better prompt may make it less varied.
std::vector<std::string> shortfalls_of(const Baseline& sample, const Baseline& stored) {
  std::vector<std::string> found;
  if (sample.outputs < stored.outputs - stored.outputs / 10) {
    found.push_back(fmt::format("The sample has shrunk to {}, under 90% of the baseline's {}.",
                                counted(sample.outputs, "output"), stored.outputs));
  } else if (sample.distinct * 2 < stored.distinct && sample.approved * 2 >= stored.approved) {
    found.push_back(fmt::format(
        "The sample repeats itself: its approved outputs hold {}, under half of the baseline's {}.",
        counted(sample.distinct, "different program"), stored.distinct));
  }
  for (const std::string& tool : sample.skipped_tools) {
    if (std::ranges::find(stored.skipped_tools, tool) == stored.skipped_tools.end()) {
      found.push_back(
          fmt::format("The calls of `{}` are skipped, and were not for the baseline.", tool));
    }
  }
  return found;
}

}  // namespace

void ApprovalRate::add(const CheckedPart& output) {
  ++counts_.total;
  if (output.allowed) {
    ++counts_.approved;
    if (approved_.size() < kMostDistinct) {
      approved_.insert(std::hash<std::string>()(output.code));
    }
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

OutputsSummary ApprovalRate::summary(const RateLimits& limits, const Validator& validator,
                                     const LeftOut& left_out) const {
  OutputsSummary summary = counts_;
  summary.rules.assign(rules_.begin(), rules_.end());
  std::ranges::stable_sort(summary.rules, std::greater(), [](const auto& it) { return it.second; });
  summary.min_rate = limits.min_rate;
  summary.min_rate_met = reaches(summary.rate(), limits.min_rate.value_or(0)) &&
                         !(limits.min_rate && summary.is_unchecked());
  if (limits.baseline) {
    summary.baseline = {limits.baseline->rate(),
                        limits.tolerance,
                        limits.baseline->policy_digest == validator.policy_digest(),
                        reaches(summary.rate(), limits.baseline->rate() - limits.tolerance),
                        limits.baseline->outputs,
                        shortfalls_of(baseline(validator, left_out), *limits.baseline)};
  }
  return summary;
}

Baseline ApprovalRate::baseline(const Validator& validator, const LeftOut& left_out) const {
  Baseline sample{validator.policy_name(), validator.policy_digest(), counts_.total,
                  counts_.approved, approved_.size()};
  for (const auto& [tool, calls] : left_out.tool_calls) {
    if (calls > 0) {
      sample.skipped_tools.push_back(tool);
    }
  }
  return sample;
}

}  // namespace snipgate::prompts
