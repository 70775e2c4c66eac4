// The snippets with which `doctor` tries what real ones do.
#pragma once

#include <vector>

#include "snipgate/doctor.h"
#include "snipgate/runner.h"

namespace snipgate {

// One check for each snippet. It is required, unless a library or an offer that it needs is absent.
std::vector<HostCheck> trial_runs(RunnerOptions options);

}  // namespace snipgate
