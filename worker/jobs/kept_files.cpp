#include "worker/jobs/kept_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/file_names.h"
#include "executor/errors.h"
#include "worker/store/workspaces.h"

namespace snipgate::worker {
namespace {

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

}  // namespace

KeepQuota keep_quota(const Budget& budget) {
  return {static_cast<std::uint64_t>(budget.workspace_mib) << 20U,
          static_cast<std::uint64_t>(budget.workspace_files)};
}

ApiResult<Files> with_uploads(Files kept, Files uploads, const Budget& budget,
                              const Policy& policy) {
  return merge_files(std::move(kept), std::move(uploads), budget).and_then([&](Files files) {
    return within_policy(std::move(files), policy);
  });
}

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
  rejected.notices = std::move(run.notices);
  rejected.state_lost = run.state_lost;
  run = std::move(rejected);
}

}  // namespace snipgate::worker
