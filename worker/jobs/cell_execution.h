// Runs the cell whose turn has come: starts its session if need be, and keeps what it leaves.
#pragma once

#include "snipgate/runner.h"
#include "worker/job_result.h"
#include "worker/jobs/job.h"
#include "worker/store/job_store.h"

namespace snipgate::worker {

// Checks a cell before it is held, and records that. The report must then go into the job.
Report check_for_approval(Job& job, JobStore& store);

// Moves the inputs and files out of the job's request. After an error, the session is as it was.
ApiResult<JobResult> execute_cell(Job& job, JobStore& store, const Runner& runner);

}  // namespace snipgate::worker
