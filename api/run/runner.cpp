#include "snipgate/runner.h"

#include <chrono>
#include <utility>

#include "analyzer/engine/check.h"
#include "api/run/backends.h"
#include "api/run/job.h"
#include "api/run/request_checks.h"
#include "api/run/table_checks.h"
#include "api/run/versions.h"
#include "executor/errors.h"
#include "rules/registry.h"
#include "snipgate/tool.h"

namespace snipgate {
namespace {

// What is refused takes everything else that the snippet made with it: that may hold the same text.
void guard_table(RunResult& result, const Policy& policy, const RunnerOptions& options,
                 const std::stop_token& stop) {
  std::optional<RunError> error = error_from_policy(*result.table, policy);
  error = error ? error : error_from_judge(*result.table, options, stop);
  if (!error) {
    return;
  }
  error->detail = policy.error_messages ? error->detail : "";
  const bool cancelled = stop.stop_requested();
  result = {
      .status = cancelled ? RunStatus::kCancelled : RunStatus::kOutputRejected,
      .findings = std::move(result.findings),
      .error = cancelled ? RunError{"cancelled", std::nullopt, "The run was cancelled."} : error,
      .protections = std::move(result.protections),
      .timings = result.timings,
      .peak_memory_bytes = result.peak_memory_bytes};
}

}  // namespace

CheckRequest declared_by(const RunRequest& request) {
  CheckRequest declared;
  for (const RunInput& input : request.inputs) {
    declared.inputs.push_back(input.variable);
  }
  for (const HostFunction& function : request.functions) {
    declared.inputs.push_back(function.name);
  }
  return declared;
}

struct Runner::State {
  explicit State(const RunnerOptions& given)
      : select_backend(backend_selector(given)), options(given) {}

  BackendSelector select_backend;
  RunnerOptions options;
};

Runner::Runner(const RunnerOptions& options) : state_(std::make_shared<const State>(options)) {}

std::optional<RunError> Runner::warm_up(const Validator& validator, std::size_t count,
                                        const std::stop_token& stop) const {
  const Policy& policy = *validator.policy_;
  const auto selected = state_->select_backend(policy.profile, stop);
  auto failed = selected ? selected->backend->warm_up(job_for(policy, {}, {}), count, stop)
                         : selected.error();
  return failed ? failed->error : std::nullopt;
}

RunResult Runner::run(const ApprovedSnippet& snippet, const std::stop_token& stop) const {
  return run_with(snippet, {}, stop);
}

RunResult Runner::run_with(const ApprovedSnippet& snippet, const RunRequest& request,
                           const std::stop_token& stop) const {
  const auto started = std::chrono::system_clock::now();
  const auto began = std::chrono::steady_clock::now();
  RunResult result{.status = RunStatus::kError,
                   .error = error_in_request(request, snippet.inputs_, *snippet.policy_)};
  if (!result.error && snippet.policy_->needs_approval && !request.released &&
      state_->options.backend != BackendKind::kRemote) {
    result = {.error = RunError{
                  "approval-required", std::nullopt,
                  "This policy requires approval of each run, and none was given.",
                  "Send it to a worker, which holds it for an approver: --backend remote."}};
  } else if (!result.error) {
    result = attempt(snippet, request, stop);
  }
  if (result.table) {
    guard_table(result, *snippet.policy_, state_->options, stop);
  } else if (result.status == RunStatus::kOk && !state_->options.judge.empty()) {
    result.notices.emplace_back("The judge was not asked, because the run returned no table.");
  }
  result.timings.started = started;
  result.timings.finished = std::chrono::system_clock::now();
  result.timings.total_ms = Milliseconds(std::chrono::steady_clock::now() - began).count();
  return result;
}

RunResult Runner::denied(const Validator& /*validator*/, std::vector<Finding> findings,
                         const std::stop_token& /*stop*/) const {
  return {RunStatus::kDenied, std::move(findings)};
}

RunResult Runner::attempt(const ApprovedSnippet& snippet, const RunRequest& request,
                          const std::stop_token& stop) const {
  const Policy& policy = *snippet.policy_;
  const auto selected = state_->select_backend(policy.profile, stop);
  if (!selected) {
    return selected.error();
  }
  const int python = selected->runtime ? selected->runtime->python_minor : kNewestPython;
  if (python < policy.python.value_or(kNewestPython)) {
    Checked again = check(snippet.text_, policy, all_rules(), {snippet.inputs_, python});
    if (!again.allowed()) {
      return {RunStatus::kDenied, std::move(again.findings)};
    }
  }
  executor::Job job = job_for(policy, snippet.modules_, request);
  job.source = snippet.text_;
  RunResult result = selected->backend->run(job, stop);
  if (result.status != RunStatus::kDenied) {
    result.findings = snippet.warnings_;
  }
  // The tables cover several releases, so a member or a spelling may be missing from this one.
  if (selected->runtime && result.status == RunStatus::kError &&
      executor::raised(result.error->type)) {
    const auto permitted = [&](const std::string& name) { return snippet.policy_->permits(name); };
    result.error->hint += " It ran on " + versions_of(*selected->runtime, permitted) + ".";
  }
  return result;
}

RunResult check_and_run(const Validator& validator, const Runner& runner, std::string_view source,
                        const RunRequest& request, const std::stop_token& stop) {
  Report report = validator.check(source, declared_by(request));
  return report.approved ? runner.run_with(*report.approved, request, stop)
                         : runner.denied(validator, std::move(report.findings), stop);
}

}  // namespace snipgate
