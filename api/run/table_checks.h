// Checks a validated table against the policy's patterns and the caller's judge.
#pragma once

#include <optional>
#include <stop_token>

#include "analyzer/policy/policy.h"
#include "snipgate/runner.h"

namespace snipgate {

// Each gives the reason to refuse the table, if there is one. None repeats the table's text.
std::optional<RunError> error_from_policy(const ResultTable& table, const Policy& policy);
// Anything but an exit status of 0 in time is an error, whose detail is what the judge printed.
// An accepted table loses its lists of categories, which are not in the CSV that the judge saw.
std::optional<RunError> error_from_judge(ResultTable& table, const RunnerOptions& options,
                                         const std::stop_token& stop);

}  // namespace snipgate
