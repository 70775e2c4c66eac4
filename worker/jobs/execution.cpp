#include "worker/jobs/execution.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyzer/policy/policy.h"
#include "base/file_names.h"
#include "worker/store/workspaces.h"

namespace snipgate::worker {
namespace {

using Files = std::vector<SuppliedFile>;

// A table has no side effects, so a run whose sandbox was taken away can safely be tried again.
Ending run_table(const ApprovedSnippet& snippet, const RunRequest& request, const Runner& runner,
                 const std::stop_token& stop) {
  Ending ending{runner.run_with(snippet, request, stop), 1};
  if (ending.result.error && ending.result.error->type == "sandbox-lost") {
    ending = {runner.run_with(snippet, request, stop), 2};
  }
  return ending;
}

// Kept, files that the sandbox cannot take would fail every later run too.
Granted<Files> within_policy(Files files, const Policy& policy) {
  constexpr std::uint64_t kDeepestFolder = 32;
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
  for (const auto& [used, cap, unit] :
       {std::tuple{bytes, policy.workspace_mib << 20U, "bytes"},
        {entries.size(), policy.workspace_files, "files and folders"},
        {depth, kDeepestFolder, "levels of folders"}}) {
    if (used > cap) {
      return refuse(
          Refused::kWorkspaceQuota,
          fmt::format("The workspace would be over the policy's cap of {} {}.", cap, unit),
          passed(used, cap));
    }
  }
  return files;
}

// Under a policy that writes and does not read, the snippet has seen none of the kept files.
void add_unseen(Files unseen, const Budget& budget, RunResult& result) {
  auto merged = merge_files(std::move(unseen), *std::move(result.kept_files), budget);
  if (merged) {
    result.kept_files = *std::move(merged);
    return;
  }
  const Refusal& refusal = merged.error();
  const bool is_size = refusal.message.ends_with("bytes.");
  result = {.status = RunStatus::kOutputRejected,
            .findings = std::move(result.findings),
            .error = RunError{.type = is_size ? "kept-bytes" : "kept-files",
                              .message = refusal.message,
                              .hint = "Write less, or go on in another workspace.",
                              .cap = refusal.cap},
            .protections = std::move(result.protections),
            .timings = result.timings};
}

Ending approval_outdated() {
  return {{.status = RunStatus::kCancelled,
           .error = RunError{
               .type = "approval-outdated",
               .message = "Another run has changed the workspace's files since this one was held, "
                          "so its approval does not cover them.",
               .hint = "Send it again, with a new job id."}}};
}

}  // namespace

Granted<Ending> execute(Order& order, const ApprovedSnippet& snippet, Entry& entry, Ledger& ledger,
                        const Runner& runner, const std::stop_token& stop) {
  const Policy& policy = *order.offer->validator.policy();
  const Budget& budget = order.caller->budget;
  const bool keeps = !order.workspace.empty();
  const bool reads = policy.may_use(Capability::kReadFile);
  // From here on the workspace is this job's alone, so its files cannot change again.
  if (policy.needs_approval && !ledger.has_approved_files(entry, order)) {
    return approval_outdated();
  }
  RunRequest request = std::move(order.request);
  // These are stored at the start, so they stay however the run or the worker ends.
  const bool uploads = keeps && reads && !request.files.empty();
  if (keeps && reads) {
    auto merged =
        merge_files(ledger.files(entry), std::move(request.files), budget)
            .and_then([&](Files files) { return within_policy(std::move(files), policy); });
    if (!merged) {
      return tl::unexpected(merged.error());
    }
    request.files = *std::move(merged);
  }
  if (keeps) {
    request.keep = {static_cast<std::uint64_t>(budget.workspace_mib) << 20U,
                    static_cast<std::uint64_t>(budget.workspace_files)};
  }
  const std::chrono::milliseconds most = std::chrono::seconds(policy.wall_seconds);
  const std::chrono::milliseconds wanted = std::min(most, request.wall_time.value_or(most));
  return ledger.start(entry, order, wanted, uploads ? &request.files : nullptr).map([&] {
    request.wall_time = entry.allowed;
    Ending ending = order.route == kTableRoute
                        ? run_table(snippet, request, runner, stop)
                        : Ending{runner.run_with(snippet, std::move(request), stop), 1};
    RunResult& result = ending.result;
    if (result.kept_files && !reads) {
      add_unseen(ledger.files(entry), budget, result);
    }
    // A later run could take a half-written file for a whole one, so a failed run keeps none.
    if (keeps && policy.may_use(Capability::kWriteFile) && result.status != RunStatus::kOk) {
      result.notices.emplace_back(
          "The run failed, so the workspace keeps none of the changes that it made to files.");
    }
    return ending;
  });
}

}  // namespace snipgate::worker
