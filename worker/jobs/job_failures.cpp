#include "worker/jobs/job_failures.h"

#include "executor/errors.h"

namespace snipgate::worker {

JobResult interrupted(const OpenRecord& record) {
  JobResult result =
      failed_job(RunStatus::kUnavailable, "worker-interrupted",
                 "The worker stopped or failed while the snippet ran, so there is no result.",
                 "Send it again, with a new job id.");
  result.attempts = 1;
  if (!record.session.empty()) {
    tell_session_ended(result.run);
  }
  return result;
}

JobResult not_started(std::string message) {
  return failed_job(RunStatus::kUnavailable, "not-started", std::move(message),
                    "Its job id is free again.");
}

JobResult cancelled_job() { return {executor::failure(executor::ErrorCode::kCancelled)}; }

tl::unexpected<ApiError> draining_error() {
  return api_error(ApiErrorCode::kDraining,
                   "The worker is stopping, and has not started this run. Send it again.");
}

tl::unexpected<ApiError> unstarted_error() {
  return api_error(ApiErrorCode::kStoreFailed,
                   "The store cannot be used, so the run was not started.");
}

ApiError unrecorded_error() {
  return {ApiErrorCode::kStoreFailed,
          "The job's record could not be written, so its answer is withheld."};
}

ApiError job_conflict() {
  return {ApiErrorCode::kJobConflict, "This `job_id` was first sent with another request."};
}

void tell_session_ended(RunResult& run) {
  tell_state_lost(
      run,
      "The session has ended, and its variables and inputs are gone. The next cell starts afresh.");
}

}  // namespace snipgate::worker
