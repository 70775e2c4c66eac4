// Small snippets that `doctor` runs, to see that ordinary code works in the sandbox.
#pragma once

#include <optional>
#include <vector>

#include "snipgate/doctor.h"
#include "snipgate/runner.h"

namespace snipgate {

// One check for each trial in trials.txt and each further library, and one for those that are not
// installed. Without a validator, each runs under the first built-in profile that allows it.
std::vector<HostCheck> trial_runs(RunnerOptions options, const std::optional<Validator>& validator);

}  // namespace snipgate
