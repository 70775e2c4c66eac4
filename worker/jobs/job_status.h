// The JSON that shows a job's state, to its caller or to an approver.
#pragma once

#include <list>
#include <string>

#include "worker/jobs/job.h"

namespace snipgate::worker {

Response open_job_status(const Job& job, int status);
// `response` is what the job's route gave, or null once that has expired.
Response ended_job_status(const std::string& job_id, const std::string* response);
// Each job, with everything that it would run.
Response held_jobs_list(const std::list<JobPointer>& held);

}  // namespace snipgate::worker
