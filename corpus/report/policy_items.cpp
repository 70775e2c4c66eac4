#include "corpus/report/policy_items.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "api/render/wording.h"

namespace snipgate::corpus {
namespace {

PolicyItem item_of(const PolicyFinding& it, bool is_strict) {
  return {.impact = it.fails()    ? Impact::kFailure
                    : it.is_risky ? gap_or_failure(is_strict)
                                  : Impact::kNote,
          .label = it.rule,
          .title = it.message,
          .file = it.path,
          .line = it.line,
          .remarks = {it.accepted.empty() ? it.hint : "Accepted: " + it.accepted}};
}

std::string covering_cases(const std::vector<std::string>& ids) {
  constexpr std::size_t kMostNamed = 5;
  const std::size_t named = std::min(ids.size(), kMostNamed);
  return fmt::format("Proven and stopped: {}{}.", fmt::join(std::span(ids).first(named), ", "),
                     named == ids.size() ? "" : fmt::format(" and {} more", ids.size() - named));
}

PolicyItem item_of(const PolicyChange& it) {
  return {.impact = it.is_uncovered() ? Impact::kFailure
                    : it.gives_reach  ? Impact::kNone
                                      : Impact::kNote,
          .label = it.is_uncovered()         ? "uncovered"
                   : it.gives_reach          ? "covered"
                   : it.direction == "equal" ? "neutral"
                                             : it.direction,
          .title = it.key + ": " + it.message,
          .file = it.file,
          .line = it.line,
          .witness = it.witness,
          .remarks = {it.witness.empty() ? "" : "That snippet " + it.witness_outcome + ".",
                      it.covered_by.empty() ? it.note : covering_cases(it.covered_by)}};
}

}  // namespace

std::vector<PolicyItem> policy_items(const CorpusReport& report) {
  std::vector<PolicyItem> items;
  if (!report.review) {
    return items;
  }
  for (const PolicyFinding& finding : report.review->findings) {
    items.push_back(item_of(finding, report.is_strict));
  }
  for (const PolicyChange& change : report.review->changes) {
    items.push_back(item_of(change));
  }
  for (PolicyItem& item : items) {
    std::erase(item.remarks, "");
  }
  std::stable_partition(items.begin(), items.end(),
                        [](const PolicyItem& it) { return it.impact == Impact::kFailure; });
  return items;
}

std::string summary_of(const PolicyReview& review) {
  return fmt::format("Lint has {}, and the policy has {} from `{}`.",
                     counted(review.findings.size(), "finding"),
                     counted(review.changes.size(), "difference"), review.profile);
}

}  // namespace snipgate::corpus
