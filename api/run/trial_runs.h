// Small snippets that `doctor` runs, to see that ordinary code works in the sandbox.
#pragma once

#include <vector>

#include "snipgate/doctor.h"
#include "snipgate/runner.h"

namespace snipgate {

// One check for each snippet. It is required, unless its library or its profile is missing.
std::vector<HostCheck> trial_runs(RunnerOptions options);

}  // namespace snipgate
