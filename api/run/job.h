// From a policy and a request to what a backend runs.
#pragma once

#include <string>
#include <vector>

#include "analyzer/policy/policy.h"
#include "executor/job.h"
#include "snipgate/runner.h"

namespace snipgate {

// Everything but the source. `modules` are those that the snippet uses.
// The job borrows the request's inputs and files.
executor::Job job_for(const Policy& policy, const std::vector<std::string>& modules,
                      const RunRequest& request);

// For a cell, without its source and supplies. `settings` hold for the session.
executor::Job job_for_session(const Policy& policy, const RunRequest& settings,
                              const RunRequest& cell);

}  // namespace snipgate
