#include "snipgate/runner.h"

#include <chrono>
#include <utility>

#include "api/findings.h"
#include "api/versions.h"
#include "executor/csv.h"
#include "executor/process/process_backend.h"
#include "executor/runtime.h"
#include "rules/registry.h"

namespace snipgate {
namespace {

constexpr std::uint64_t kMebibyte = std::uint64_t{1} << 20U;

RunStatus run_status(executor::Status status) {
  switch (status) {
    case executor::Status::kOk:
      return RunStatus::kOk;
    case executor::Status::kError:
      return RunStatus::kError;
    case executor::Status::kViolation:
      return RunStatus::kViolation;
    case executor::Status::kTimeout:
      return RunStatus::kTimeout;
    case executor::Status::kMemory:
      return RunStatus::kMemory;
    case executor::Status::kOutputRejected:
      return RunStatus::kOutputRejected;
    case executor::Status::kCancelled:
      return RunStatus::kCancelled;
    case executor::Status::kUnavailable:
      break;
  }
  return RunStatus::kUnavailable;
}

executor::Job job_under(const Policy& policy) {
  executor::Job job;
  job.table_required = policy.df_required && !policy.only_warns("missing-df");
  job.limits.wall = std::chrono::seconds(policy.wall_seconds);
  job.limits.cpu = std::chrono::seconds(policy.cpu_seconds);
  job.limits.memory_bytes = policy.memory_mib * kMebibyte;
  job.limits.table = {policy.table_rows, policy.table_columns, policy.table_mib * kMebibyte};
  job.guard.allowed_imports = policy.allowed_imports;
  job.guard.denied_imports = policy.denied_imports;
  job.guard.trips = policy.guard_trips;
  return job;
}

ResultTable result_table(executor::Table table) {
  ResultTable result{{}, table.rows, executor::to_csv(table), executor::to_spreadsheet_csv(table)};
  for (executor::Column& column : table.columns) {
    result.columns.push_back({std::move(column.name), std::string(executor::name_of(column.type)),
                              std::move(column.cells)});
  }
  return result;
}

RunResult run_result(executor::Outcome outcome) {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  RunResult result{.status = run_status(outcome.status),
                   .protections = std::move(outcome.protections),
                   .timings = {Milliseconds(outcome.timings.start).count(),
                               Milliseconds(outcome.timings.run).count()}};
  if (result.status != RunStatus::kOk) {
    result.error = {outcome.error_type, outcome.error_line, outcome.message, outcome.hint};
  } else if (outcome.table) {
    result.table = result_table(*std::move(outcome.table));
  }
  return result;
}

}  // namespace

struct Runner::State {
  tl::expected<executor::Runtime, executor::RuntimeProblem> runtime;
  std::unique_ptr<executor::Backend> backend;
};

Runner::Runner(const RunnerOptions& options) {
  State state{executor::find_runtime(options.python)};
  if (state.runtime) {
    state.backend = std::make_unique<executor::ProcessBackend>(*state.runtime);
  }
  state_ = std::make_shared<const State>(std::move(state));
}

RunResult Runner::run(const ApprovedSnippet& snippet, const std::stop_token& stop) const {
  if (!state_->runtime) {
    const executor::RuntimeProblem& problem = state_->runtime.error();
    return {.error = RunError{"no-interpreter", std::nullopt, problem.message, problem.hint}};
  }
  const Policy& policy = *snippet.policy_;
  const int python = state_->runtime->python_minor;
  if (python < policy.python.value_or(kNewestPython)) {
    Checked again = check(snippet.text_, policy, all_rules(), {snippet.inputs_, python});
    if (!again.allowed()) {
      return {RunStatus::kDenied, findings_of(std::move(again.diagnostics))};
    }
  }
  executor::Job job = job_under(policy);
  job.source = snippet.text_;
  job.modules = snippet.modules_;
  RunResult result = run_result(state_->backend->run(job, stop));
  result.findings = snippet.warnings_;
  // The tables cover several releases, so a member or a spelling may be missing from this one.
  if (result.status == RunStatus::kError) {
    result.error->hint += " It ran on " + versions_of(*state_->runtime) + ".";
  }
  return result;
}

}  // namespace snipgate
