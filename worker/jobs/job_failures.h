// What a caller is told when the worker, and not the snippet, is why a job has no result.
#pragma once

#include <string>

#include "worker/job_result.h"
#include "worker/response.h"
#include "worker/store/open_record.h"

namespace snipgate::worker {

JobResult interrupted(const OpenRecord& record);
JobResult not_started(std::string message);
JobResult cancelled_job();
tl::unexpected<ApiError> draining_error();
tl::unexpected<ApiError> unstarted_error();
ApiError unrecorded_error();
ApiError job_conflict();
void tell_session_ended(RunResult& run);

}  // namespace snipgate::worker
