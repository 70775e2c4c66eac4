// The JSON that shows a job's state, to its caller or to an approver.
#pragma once

#include <string>
#include <vector>

#include "worker/jobs/job.h"
#include "worker/store/held_runs.h"
#include "worker/store/job_lookup.h"

namespace snipgate::worker {

inline constexpr int kAccepted = 202;

Response open_job_status(const Job& job, int status);
Response open_job_status(const UnfinishedJob& job, int status);
// `response` is what the job's route gave, or null once that has expired.
Response ended_job_status(const std::string& job_id, const std::string* response);
// Its request, and for the approver everything that it would run. The job must outlive this.
RunToHold run_to_hold(const Job& job);
// Each is what `run_to_hold` has shown.
Response held_jobs_list(const std::vector<std::string>& shown);

}  // namespace snipgate::worker
