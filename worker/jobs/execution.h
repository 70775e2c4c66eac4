// Runs one job: loads its workspace's files, records its start, and calls the runner.
#pragma once

#include <chrono>
#include <string>

#include "snipgate/runner.h"
#include "worker/job_result.h"
#include "worker/jobs/job.h"
#include "worker/store/job_store.h"

namespace snipgate::worker {

// `change` says what has happened, as the start of a sentence.
JobResult approval_outdated(const std::string& change);
// The request's wall time, or the policy's.
std::chrono::milliseconds time_wanted(const RunRequest& request, const Policy& policy);

// Moves the inputs and files out of the job's request. After an error, the snippet has not started.
ApiResult<JobResult> execute(Job& job, JobStore& store, const Runner& runner);

}  // namespace snipgate::worker
