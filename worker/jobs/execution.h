// Runs one job: loads its workspace's files, records its start, and calls the runner.
#pragma once

#include "snipgate/runner.h"
#include "worker/job_result.h"
#include "worker/jobs/job.h"

namespace snipgate::worker {

// Moves the inputs and files out of the job's request. After an error, the snippet has not started.
ApiResult<JobResult> execute(Job& job, JobStore& store, const Runner& runner);

}  // namespace snipgate::worker
