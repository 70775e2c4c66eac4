#include "worker/jobs/execution.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/file_names.h"
#include "executor/errors.h"
#include "worker/store/workspaces.h"

namespace snipgate::worker {
namespace {

using Files = std::vector<SuppliedFile>;

// Files that the sandbox cannot hold are not stored, since every later run would fail on them.
ApiResult<Files> within_policy(Files files, const Policy& policy) {
  constexpr std::uint64_t kMaxDepth = 32;
  std::set<std::string_view> entries;
  std::uint64_t bytes = 0;
  std::uint64_t depth = 0;
  for (const auto& [name, content] : files) {
    for (std::size_t end = name.size(); end != std::string::npos; end = name.rfind('/', end - 1)) {
      entries.emplace(name.data(), end);
    }
    bytes += workspace_bytes_for(content.size());
    depth = std::max<std::uint64_t>(depth, std::ranges::count(name, '/'));
  }
  for (const auto& [code, used, cap, unit] :
       {std::tuple{ApiErrorCode::kWorkspaceBytes, bytes, policy.workspace_mib << 20U, "bytes"},
        {ApiErrorCode::kWorkspaceFiles, entries.size(), policy.workspace_files,
         "files and folders"},
        {ApiErrorCode::kWorkspaceFiles, depth, kMaxDepth, "levels of folders"}}) {
    if (used > cap) {
      return api_error(
          code, fmt::format("The workspace would be over the policy's cap of {} {}.", cap, unit),
          passed_cap(used, cap));
    }
  }
  return files;
}

// Under a policy that writes and does not read, the snippet got none of the workspace's files, so
// they are merged with its own afterwards.
void merge_stored_files(Files stored, const Budget& budget, RunResult& run) {
  using executor::ErrorCode;
  auto merged = merge_files(std::move(stored), *std::move(run.kept_files), budget);
  if (merged) {
    run.kept_files = *std::move(merged);
    return;
  }
  const ApiError& error = merged.error();
  RunResult rejected = executor::failure(
      error.code == ApiErrorCode::kWorkspaceBytes ? ErrorCode::kKeptBytes : ErrorCode::kKeptFiles);
  rejected.error->message = error.message;
  rejected.error->hint = "Write less, or go on in another workspace.";
  rejected.error->cap = error.cap;
  rejected.findings = std::move(run.findings);
  rejected.protections = std::move(run.protections);
  rejected.timings = run.timings;
  run = std::move(rejected);
}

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

JobResult approval_outdated() {
  return {{.status = RunStatus::kCancelled,
           .error = RunError{
               .type = "approval-outdated",
               .message = "Another run has changed the workspace's files since this one was held, "
                          "so its approval does not cover them.",
               .hint = "Send it again, with a new job id."}}};
}

}  // namespace

ApiResult<JobResult> execute(Job& job, JobStore& store, const Runner& runner) {
  const Policy& policy = job.request.profile->policy();
  const Budget& budget = job.request.caller->budget;
  const bool has_workspace = !job.request.workspace.empty();
  const bool reads = policy.may_use(Capability::kReadFile);
  // No other job can use the workspace now, so its files cannot change after this check.
  if (policy.needs_approval && !store.has_approved_files(job.record, job.request)) {
    return approval_outdated();
  }
  RunRequest request = std::move(job.request.run);
  // Uploads are stored at the start, so they are kept however the run or the worker ends.
  const bool uploads = has_workspace && reads && !request.files.empty();
  if (has_workspace && reads) {
    auto merged =
        merge_files(store.files(job.record), std::move(request.files), budget)
            .and_then([&](Files files) { return within_policy(std::move(files), policy); });
    if (!merged) {
      return tl::unexpected(merged.error());
    }
    request.files = *std::move(merged);
  }
  if (has_workspace) {
    request.keep = {static_cast<std::uint64_t>(budget.workspace_mib) << 20U,
                    static_cast<std::uint64_t>(budget.workspace_files)};
  }
  const std::chrono::milliseconds limit = std::chrono::seconds(policy.wall_seconds);
  const std::chrono::milliseconds wanted = std::min(limit, request.wall_time.value_or(limit));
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
