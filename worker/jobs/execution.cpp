#include "worker/jobs/execution.h"

#include <algorithm>

#include "executor/errors.h"
#include "worker/jobs/kept_files.h"

namespace snipgate::worker {
namespace {

// A snippet of /run-data has no side effects, so it is run again if its sandbox was lost.
JobResult run_snippet(const Job& job, const RunRequest& request, const Runner& runner) {
  const auto run = [&] {
    return runner.run_with(*job.report.approved, request, job.stop.get_token());
  };
  JobResult result{.run = run(), .attempts = 1};
  if (job.request.route == kTableRoute &&
      executor::error_code_of(result.run) == executor::ErrorCode::kSandboxLost) {
    result = {.run = run(), .attempts = 2};
  }
  return result;
}

}  // namespace

JobResult approval_outdated(const std::string& change) {
  return failed_job(RunStatus::kCancelled, "approval-outdated",
                    change + " since this run was held, so its approval does not cover it.",
                    "Send it again, with a new job id.");
}

std::chrono::milliseconds time_wanted(const RunRequest& request, const Policy& policy) {
  const std::chrono::milliseconds limit = std::chrono::seconds(policy.wall_seconds);
  return std::min(limit, request.wall_time.value_or(limit));
}

ApiResult<JobResult> execute(Job& job, JobStore& store, const Runner& runner) {
  const Policy& policy = job.request.profile->policy();
  const Budget& budget = job.request.caller->budget;
  const bool has_workspace = !job.request.workspace.empty();
  const bool reads = policy.may_use(Capability::kReadFile);
  // No other job can use the workspace now, so its files cannot change after this check.
  if (policy.needs_approval && !store.has_approved_files(job.record, job.request)) {
    return approval_outdated("Another run has changed the workspace's files");
  }
  RunRequest request = std::move(job.request.run);
  // Uploads are stored at the start, so they are kept however the run or the worker ends.
  const bool uploads = has_workspace && reads && !request.files.empty();
  if (has_workspace && reads) {
    auto merged = with_uploads(store.files(job.record), std::move(request.files), budget, policy);
    if (!merged) {
      return tl::unexpected(merged.error());
    }
    request.files = *std::move(merged);
  }
  if (has_workspace) {
    request.keep = keep_quota(budget);
  }
  const std::chrono::milliseconds wanted = time_wanted(request, policy);
  return store.start(job.record, job.request, wanted, uploads ? &request.files : nullptr).map([&] {
    request.wall_time = job.record.time_limit;
    JobResult result = run_snippet(job, request, runner);
    RunResult& run = result.run;
    if (run.kept_files && !reads) {
      merge_stored_files(store.files(job.record), budget, run);
    }
    // A later run could take a half-written file for a whole one, so a failed run keeps none.
    if (has_workspace && policy.may_use(Capability::kWriteFile) && run.status != RunStatus::kOk) {
      run.notices.emplace_back(
          "The run failed, so the workspace keeps none of the changes that it made to files.");
    }
    return result;
  });
}

}  // namespace snipgate::worker
