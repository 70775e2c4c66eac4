#include "worker/jobs/cell_execution.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "worker/jobs/execution.h"
#include "worker/jobs/kept_files.h"

namespace snipgate::worker {
namespace {

// A session's own files end with it, so only the policy caps them, and what the store can take.
Budget file_budget(const NamedSession& session) {
  Budget budget = session.caller->budget;
  if (session.settings.workspace.empty()) {
    const Policy& policy = session.profile->policy();
    budget.workspace_mib =
        std::min(static_cast<std::int64_t>(policy.workspace_mib), kMaxWorkspaceMib);
    budget.workspace_files = static_cast<std::int64_t>(policy.workspace_files);
  }
  return budget;
}

ApiResult<void> count_supplies(const RunRequest& request, const Budget& budget,
                               SessionState& state) {
  for (const RunInput& input : request.inputs) {
    state.input_bytes[input.variable] = std::ssize(input.source.content);
  }
  for (const SuppliedFile& file : request.files) {
    state.file_bytes[file.name] = std::ssize(file.content);
  }
  if (const std::int64_t limit = budget.session_mib << 20U; state.supplied_bytes() > limit) {
    return api_error(ApiErrorCode::kSessionBytes,
                     fmt::format("The session's inputs and files would be over its quota of {} "
                                 "MiB. One that has an earlier one's name replaces it.",
                                 budget.session_mib),
                     passed_cap(state.supplied_bytes(), limit));
  }
  return {};
}

std::shared_ptr<Session> start_interpreter(const Job& job, const Runner& runner, Files files) {
  const NamedSession& session = *job.session;
  RunRequest start{.files = std::move(files),
                   .seed = session.settings.seed,
                   .memory_bytes = session.settings.memory_bytes,
                   .tenant = job.request.run.tenant};
  if (session.settings.keeps_files && session.profile->policy().may_use(Capability::kWriteFile)) {
    start.keep = keep_quota(file_budget(session));
  }
  return std::make_shared<Session>(session.profile->validator, runner, std::move(start));
}

// Records the start, and stores the uploads, which are kept however the cell ends.
ApiResult<RunRequest> begin_cell(Job& job, JobStore& store, const Runner& runner,
                                 SessionState& state) {
  const NamedSession& session = *job.session;
  const Policy& policy = session.profile->policy();
  const Budget& budget = session.caller->budget;
  RunRequest& given = job.request.run;
  if (const ApiResult<void> fits = count_supplies(given, budget, state); !fits) {
    return tl::unexpected(fits.error());
  }
  const bool uploads = session.settings.keeps_files && !given.files.empty();
  const bool loads =
      session.settings.keeps_files && !state.interpreter && policy.may_use(Capability::kReadFile);
  ApiResult<Files> files;
  if (uploads || loads) {
    files = with_uploads(store.files(job.record), given.files, file_budget(session), policy);
  }
  const std::chrono::milliseconds left(budget.session_seconds * 1000 - state.used_ms);
  return files
      .and_then([&](const Files& all) {
        return store.start(job.record, job.request, std::min(time_wanted(given, policy), left),
                           uploads ? &all : nullptr, state.cells + 1);
      })
      .map([&] {
        if (!state.interpreter) {
          state.interpreter = start_interpreter(job, runner, *std::move(files));
        }
        return RunRequest{.inputs = std::move(given.inputs),
                          .files = loads ? Files() : std::move(given.files),
                          .wall_time = job.record.time_limit,
                          .cpu_time = given.cpu_time,
                          .released = given.released};
      });
}

// Nothing of the cell reaches the session, where it would wait for the next cell unseen by the
// approver.
ApiResult<JobResult> deny_unapproved(Job& job, JobStore& store, const Runner& runner) {
  const JobRequest& request = job.request;
  const std::int64_t cell = job.session->state().cells + 1;
  return store.start(job.record, request, std::chrono::milliseconds(0), nullptr, cell).map([&] {
    store.record_check(job.record, request, false, job.report.findings);
    JobResult result{runner.denied_cell(request.profile->validator, job.report.findings)};
    if (!request.input_list.empty()) {
      result.run.notices.emplace_back(
          "No approver has seen the inputs and files that came with this cell, so they were "
          "dropped.");
    }
    return result;
  });
}

ApiResult<JobResult> run_cell(Job& job, JobStore& store, const Runner& runner,
                              SessionState& state) {
  return begin_cell(job, store, runner, state).map([&](const RunRequest& request) {
    job.session->update(state);
    const Clock::time_point began = Clock::now();
    JobResult result{
        state.interpreter->run(job.request.source, request, job.stop.get_token()).result};
    RunResult& run = result.run;
    job.check_ms = std::max(0.0, milliseconds_since(began) - run.timings.total_ms);
    const bool is_allowed = run.status != RunStatus::kDenied;
    result.attempts = is_allowed ? 1 : 0;
    if (!is_allowed || !run.findings.empty()) {
      store.record_check(job.record, job.request, is_allowed, run.findings);
    }
    if (run.kept_files && !job.request.profile->policy().may_use(Capability::kReadFile)) {
      merge_stored_files(store.files(job.record), file_budget(*job.session), run);
    }
    state.used_cells += result.attempts;
    state.used_ms += std::lround(std::ceil(run.timings.run_ms));
    return result;
  });
}

std::string loss_notice(bool has_kept_files) {
  return fmt::format(
      "The session's state was lost before this cell: it was idle for too long, or the worker "
      "stopped or failed. Earlier cells' variables, imports and {}, so this cell started afresh.",
      has_kept_files ? "inputs are gone, but for the files that the workspace has kept"
                     : "files are gone, as are their inputs");
}

}  // namespace

Report check_for_approval(Job& job, JobStore& store) {
  const Clock::time_point began = Clock::now();
  job.record.starts_session = !job.session->state().interpreter;
  Report report = job.session->check(job.request.source, declared_by(job.request.run));
  job.check_ms = milliseconds_since(began);
  if (report.allowed()) {
    store.record_check(job.record, job.request, true, report.findings);
  }
  return report;
}

ApiResult<JobResult> execute_cell(Job& job, JobStore& store, const Runner& runner) {
  NamedSession& session = *job.session;
  if (const ApiResult<void> turn = session.check_turn(job.request); !turn) {
    return tl::unexpected(turn.error());
  }
  SessionState state = session.state();
  job.record.starts_session = !state.interpreter;
  const bool is_released = job.request.run.released;
  // If the interpreter has gone since the cell was held, the session itself does not run it.
  if (is_released && !store.has_approved_files(job.record, job.request)) {
    return approval_outdated("Another run has changed the workspace's files");
  }
  const bool has_kept_files = state.has_untold_loss && store.has_files(job.record);
  ApiResult<JobResult> result = session.profile->policy().needs_approval && !is_released
                                    ? deny_unapproved(job, store, runner)
                                    : run_cell(job, store, runner, state);
  if (result) {
    if (std::exchange(state.has_untold_loss, false)) {
      tell_state_lost(result->run, loss_notice(has_kept_files));
    }
    state.cells = job.record.cell;
    session.update(std::move(state));
  }
  return result;
}

}  // namespace snipgate::worker
