// The host's last look at a table, after it has been parsed.
#pragma once

#include <optional>
#include <stop_token>

#include "analyzer/policy/policy.h"
#include "snipgate/runner.h"

namespace snipgate {

// Each gives the reason to refuse the table, if there is one. None repeats the table's text.
std::optional<RunError> objection_of_policy(const ResultTable& table, const Policy& policy);
// Anything but an exit status of 0 in time is an objection. Its detail is what the judge printed.
std::optional<RunError> objection_of_judge(const ResultTable& table, const RunnerOptions& options,
                                           const std::stop_token& stop);

}  // namespace snipgate
