// What a caller is told when the worker, and not the snippet, is why a job has no result.
#pragma once

#include <string>

#include "worker/job_result.h"
#include "worker/response.h"
#include "worker/store/job_store.h"

namespace snipgate::worker {

JobResult interrupted(const OpenRecord& record);
JobResult not_started(std::string message);
tl::unexpected<ApiError> draining_error();
ApiError unrecorded_error();
void tell_session_ended(RunResult& run);

}  // namespace snipgate::worker
