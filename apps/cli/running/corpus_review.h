// Joins lint and `policy diff` to the corpus's report on a team's policy. See
// docs/reference/corpus.md#your-own-policy.
#pragma once

#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "analyzer/policy/policy.h"
#include "corpus/runner/report.h"

namespace snipgate::cli {

// Lints the policy, which was loaded from `path`, and compares it with its profile. Each change
// says whether it gives reach, but not yet which cases cover it.
tl::expected<corpus::PolicyReview, std::string> review_policy(const Policy& policy,
                                                              const std::string& path);

// For each change that gives reach, lists the cases that cover it, or says how to write one.
void find_covering_cases(std::vector<corpus::PolicyChange>& changes, const Policy& policy,
                         const corpus::CorpusReport& report);

}  // namespace snipgate::cli
