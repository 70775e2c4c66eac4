// The review of a policy, as the items that text, HTML and JUnit list. None is escaped.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "corpus/runner/report.h"

namespace snipgate::corpus {

// A finding of lint, or a difference from the profile.
struct PolicyItem {
  std::string place() const { return line == 0 ? file : file + ":" + std::to_string(line); }

  Impact impact = Impact::kNone;
  // Such as "risky-grant", "uncovered" or "stricter".
  std::string label;
  std::string title;
  std::string file;
  // 0 if it is not known.
  std::uint32_t line = 0;
  std::string witness;
  std::vector<std::string> remarks;
};

// The failures first. Empty if the report has no review.
std::vector<PolicyItem> policy_items(const CorpusReport& report);

// "Lint has 1 finding, and the policy has 2 differences from `data`."
std::string summary_of(const PolicyReview& review);

}  // namespace snipgate::corpus
