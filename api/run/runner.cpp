#include "snipgate/runner.h"

#include <utility>

#include "analyzer/engine/check.h"
#include "api/run/backends.h"
#include "api/run/installed.h"
#include "api/run/job.h"
#include "api/run/reminders.h"
#include "api/run/request_checks.h"
#include "api/run/runner_state.h"
#include "api/run/table_checks.h"
#include "api/run/versions.h"
#include "executor/errors.h"
#include "snipgate/tool.h"

namespace snipgate {

std::optional<RunResult> missing_approval(const Policy& policy, const RunRequest& request,
                                          const RunnerOptions& options) {
  if (!policy.needs_approval || request.released || options.backend == BackendKind::kRemote) {
    return std::nullopt;
  }
  return RunResult{
      .error = RunError{"approval-required", std::nullopt,
                        "This policy requires approval of each run, and none was given.",
                        "Send it to a worker, which holds it for an approver: --backend remote."}};
}

// What is refused takes everything else that the snippet made with it: that may hold the same text.
void guard_table(RunResult& result, const Policy& policy, const RunnerOptions& options,
                 const std::stop_token& stop) {
  if (!result.table) {
    if (result.status == RunStatus::kOk && !options.judge.empty()) {
      result.notices.emplace_back("The judge was not asked, because the run returned no table.");
    }
    return;
  }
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
      .peak_memory_bytes = result.peak_memory_bytes,
      .calls = std::move(result.calls),
      .state_lost = result.state_lost};
}

CheckRequest declared_by(const RunRequest& request) {
  CheckRequest declared;
  for (const RunInput& input : request.inputs) {
    declared.inputs.push_back(input.variable);
  }
  for (const HostFunction& function : request.functions) {
    declared.inputs.push_back(function.name);
    declared.functions.push_back(function.name);
  }
  return declared;
}

Runner::Runner(const RunnerOptions& options) : state_(std::make_shared<const State>(options)) {}

std::optional<RunError> Runner::warm_up(const Validator& validator, std::size_t count,
                                        const std::stop_token& stop) const {
  const Policy& policy = *validator.policy_;
  const auto selected = state_->select_backend(policy.profile, stop);
  auto failed = selected ? selected->backend->warm_up(job_for(policy, {}, {}), count, stop)
                         : selected.error();
  return failed ? failed->error : std::nullopt;
}

std::optional<Libraries> Runner::libraries(const Validator& validator,
                                           const std::stop_token& stop) const {
  const Policy& policy = *validator.policy_;
  const auto selected = state_->select_backend(policy.profile, stop);
  if (!selected) {
    return std::nullopt;
  }
  return selected->runtime ? libraries_of(policy, *selected->runtime)
                           : selected->ask_for_libraries(policy.digest, stop);
}

RunResult Runner::run(const ApprovedSnippet& snippet, const std::stop_token& stop) const {
  return run_with(snippet, {}, stop);
}

RunResult Runner::run_with(const ApprovedSnippet& snippet, const RunRequest& request,
                           const std::stop_token& stop) const {
  const CallTimer timer;
  const Policy& policy = *snippet.policy_;
  RunResult result{.status = RunStatus::kError,
                   .error = error_in_request(request, snippet.inputs_, policy)};
  // Its check counted on what earlier cells had bound.
  if (!result.error && snippet.cells_) {
    result.error = RunError{.type = std::string(kBadInput),
                            .message = "The snippet was checked as a cell, and cannot run alone."};
  }
  if (!result.error) {
    std::optional<RunResult> held = missing_approval(policy, request, state_->options);
    result = held ? *std::move(held) : attempt(snippet, request, stop);
  }
  guard_table(result, policy, state_->options, stop);
  timer.stamp(result.timings);
  return result;
}

RunResult Runner::denied(const Validator& validator, std::vector<Finding> findings,
                         const std::stop_token& stop) const {
  RunResult result = denied_cell(validator, std::move(findings), stop);
  if (misses_a_name(result.findings)) {
    result.notices.emplace_back(reminder_of_names(Continuity::Kind::kOneOff));
  }
  return result;
}

RunResult Runner::denied_cell(const Validator& validator, std::vector<Finding> findings,
                              const std::stop_token& stop) const {
  const Policy& policy = *validator.policy_;
  // Selecting a backend can start a container.
  if (needs_installed_libraries(findings, policy)) {
    const auto selected = state_->select_backend(policy.profile, stop);
    if (selected && selected->runtime) {
      name_installed_libraries(findings, policy, *selected->runtime);
    }
  }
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
    Checked again = check_syntax(snippet.text_, policy, python);
    if (!again.allowed()) {
      return {RunStatus::kDenied, std::move(again.findings)};
    }
  }
  std::vector<std::string> modules = snippet.modules_;
  // A computed formula or `eval` may be the only one to use a predefined name.
  for (const auto& [name, module] : policy.predefined_modules) {
    if (policy.dynamic && snippet.text_.find(name + ".") != std::string::npos &&
        std::ranges::find(modules, module) == modules.end()) {
      modules.push_back(module);
    }
  }
  // Such a policy allows more than most machines have. The import then fails on its line, as it
  // does in a cell, and the snippet can catch that.
  if (policy.dynamic && selected->runtime) {
    std::erase_if(modules, [&](const auto& it) { return !has_module(*selected->runtime, it); });
  }
  executor::Job job = job_for(policy, modules, request);
  job.source = snippet.text_;
  RunResult result = selected->backend->run(job, stop);
  if (result.status != RunStatus::kDenied) {
    result.findings = snippet.warnings_;
  }
  // A worker has done this itself.
  if (selected->runtime && result.error) {
    Continuity continuity{.keeps_files = request.keep.has_value()};
    for (const SuppliedFile& file : request.files) {
      continuity.files.push_back(file.name);
    }
    add_reminder(result, policy, continuity);
    add_library_hints(result, snippet.text_, policy, *selected->runtime);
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
