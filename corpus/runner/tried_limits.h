// Says under which limits the cases ran, which may be smaller than the policy's.
#pragma once

#include <vector>

#include "analyzer/policy/policy.h"
#include "corpus/runner/report.h"

namespace snipgate::corpus {

// `policy` is null if each case had its own.
std::vector<TriedLimit> tried_limits(const std::vector<CaseResult>& results, const Policy* policy);

}  // namespace snipgate::corpus
