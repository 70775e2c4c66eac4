#include "worker/jobs/scheduler.h"

#include <algorithm>

#include "base/random_name.h"
#include "executor/errors.h"
#include "snipgate/render.h"
#include "worker/jobs/cell_execution.h"
#include "worker/jobs/execution.h"
#include "worker/jobs/job_failures.h"
#include "worker/jobs/job_response.h"
#include "worker/jobs/job_status.h"

namespace snipgate::worker {
namespace {

constexpr int kAccepted = 202;

void respond_or_wait(Job& job, bool waits, const Respond& respond) {
  if (!waits || job.state == JobState::kHeld) {
    respond(open_job_status(job, kAccepted));
    return;
  }
  // A client's disconnection goes unnoticed, so one that keeps retrying must not fill every slot.
  constexpr std::size_t kMaxWaiting = 32;
  if (job.waiting.size() >= kMaxWaiting) {
    job.waiting.front()(ApiError{ApiErrorCode::kBusy, "Too many requests wait for this job."});
    job.waiting.erase(job.waiting.begin());
  }
  job.waiting.push_back(respond);
}

// With several callers, one may fill half of the queue, and each can always have one job.
Quota slot_quota(std::int64_t slots, std::int64_t own_slots, std::int64_t waiting,
                 std::size_t callers) {
  return {static_cast<std::uint64_t>(slots + waiting),
          static_cast<std::uint64_t>(own_slots + (callers > 1 ? waiting / 2 : waiting)), 1};
}

}  // namespace

Scheduler::Scheduler(const Settings& settings, std::size_t callers, Runner runner, JobStore& store,
                     SessionRegistry& sessions, Log& log, Metrics& metrics)
    : settings_(settings),
      runner_(std::move(runner)),
      store_(store),
      sessions_(sessions),
      log_(log),
      metrics_(metrics),
      slots_(slot_quota(settings.runs, settings.runs_per_caller, settings.queue, callers)),
      held_slots_(slot_quota(0, 0, settings.queue, callers)),
      queue_(settings.runs_per_caller) {
  for (const OpenRecord& record : store_.unfinished()) {
    finish_lost(record);
  }
  for (std::int64_t count = 0; count < settings.runs; ++count) {
    threads_.emplace_back([this](const std::stop_token& stop) { run_jobs(stop); });
  }
}

// Closes a record whose result is lost. A job that had started may have had effects, so it keeps
// its id.
void Scheduler::finish_lost(const OpenRecord& record) {
  const bool started = record.time_limit.has_value();
  const JobResult result =
      started ? interrupted(record) : not_started("The worker stopped before this run started.");
  const RenderedResult rendered = render_result(result, record);
  store_.finish(record, result.run, rendered.outcome, rendered.response, started);
  log_.write("warning", "recovered",
             {{"record", record.id},
              {"caller", record.caller},
              {"job_id", record.job_id},
              {"started", started}});
}

// False if the job id is unused, and `respond` is still the caller's to call.
bool Scheduler::respond_to_duplicate(const JobRequest& request, const Respond& respond) {
  const ApiError conflict{ApiErrorCode::kJobConflict,
                          "This `job_id` was first sent with another request."};
  if (const auto found = open_.find({request.caller, request.job_id}); found != open_.end()) {
    if (found->second->request.fingerprint == request.fingerprint) {
      respond_or_wait(*found->second, request.waits, respond);
    } else {
      respond(conflict);
    }
    return true;
  }
  std::optional<StoredJob> stored = store_.find_job(*request.caller, request.job_id);
  if (!stored || stored->fingerprint.empty()) {
    return false;
  }
  if (stored->fingerprint != request.fingerprint) {
    respond(conflict);
  } else if (stored->response) {
    respond(Response(200, *std::move(stored->response)));
  } else if (stored->finished) {
    respond(ApiError{ApiErrorCode::kAnswerExpired,
                     "This job has ended, and its answer is no longer kept."});
  } else {
    respond(unrecorded_error());
  }
  return true;
}

ApiResult<void> Scheduler::admit(const JobPointer& job) {
  if (draining_) {
    return draining_error();
  }
  JobRequest& request = job->request;
  const bool is_cell = !request.session.empty();
  const bool may_run = is_cell || job->report.allowed();
  auto session = may_run ? sessions_.admit(request) : nullptr;
  if (!session) {
    return tl::unexpected(session.error());
  }
  const bool needs_approval = may_run && request.profile->policy().needs_approval;
  QuotaLease slot(needs_approval ? held_slots_ : slots_, request.caller);
  if (may_run && !slot.take(1)) {
    return api_error(ApiErrorCode::kQueueFull, needs_approval ? "Too many runs wait for approval."
                                                              : "The queue of runs is full.");
  }
  return store_.admit(request, job->report).map([&](OpenRecord record) {
    job->record = std::move(record);
    job->slot = std::move(slot);
    job->admitted = Clock::now();
    open_[{request.caller, request.job_id}] = job;
    if (is_cell) {
      job->session = *std::move(session);
      // No connection is kept waiting for an approver, who may first have an earlier cell to see.
      request.waits = request.waits && !(needs_approval && !job->session->open_jobs.empty());
      sessions_.add_cell(job->session, request.job_id);
    }
    if (needs_approval && !is_cell) {
      hold(job);
    } else if (may_run) {
      queue_.add(job);
      changed_.notify_one();
    }
  });
}

void Scheduler::hold(const JobPointer& job) {
  job->state = JobState::kHeld;
  job->approval_id = random_name(16);
  job->expires_ms = now_ms() + settings_.approval_seconds * 1000;
  held_.push_back(job);
  log_.write("info", "held",
             {{"caller", job->request.caller->name},
              {"job_id", job->request.job_id},
              {"approval_id", job->approval_id}});
}

void Scheduler::submit(JobRequest request, QuotaLease memory, const Respond& respond) {
  const Respond respond_with_id = [respond, job_id = request.job_id](Response response) {
    respond(with_job_id(job_id, std::move(response)));
  };
  const Clock::time_point began = Clock::now();
  const Validator& validator = request.profile->validator;
  Report report = request.session.empty()
                      ? validator.check(request.source, declared_by(request.run))
                      : Report();
  const auto job = std::make_shared<Job>(Job{.request = std::move(request),
                                             .report = std::move(report),
                                             .memory = std::move(memory),
                                             .check_ms = milliseconds_since(began)});
  std::unique_lock lock(mutex_);
  if (job->request.has_callers_id && respond_to_duplicate(job->request, respond_with_id)) {
    return;
  }
  if (const ApiResult<void> admitted = admit(job); !admitted) {
    respond_with_id(admitted.error());
  } else if (job->session || job->report.allowed()) {
    respond_or_wait(*job, job->request.waits, respond_with_id);
  } else {
    job->waiting.push_back(respond_with_id);
    lock.unlock();
    finish(job, JobResult{runner_.denied(validator, job->report.findings)});
  }
}

Response Scheduler::status(const Principal& caller, const std::string& job_id) {
  const std::lock_guard lock(mutex_);
  if (const auto found = open_.find({&caller, job_id}); found != open_.end()) {
    return open_job_status(*found->second, 200);
  }
  const std::optional<StoredJob> stored = store_.find_job(caller, job_id);
  if (!stored) {
    return ApiError{ApiErrorCode::kNotFound, "This caller has no such job."};
  }
  return stored->finished
             ? ended_job_status(job_id, stored->response ? &*stored->response : nullptr)
             : unrecorded_error();
}

void Scheduler::cancel(const Principal& caller, const std::string& job_id, const Respond& respond) {
  std::unique_lock lock(mutex_);
  const auto found = open_.find({&caller, job_id});
  if (found == open_.end()) {
    lock.unlock();
    respond(status(caller, job_id));
    return;
  }
  const JobPointer job = found->second;
  job->cancelling.push_back(respond);
  cancel_jobs({job}, std::move(lock));
}

void Scheduler::cancel_jobs(const std::vector<JobPointer>& jobs,
                            std::unique_lock<std::mutex> lock) {
  std::vector<JobPointer> waiting;
  for (const JobPointer& job : jobs) {
    if (held_.remove(job) > 0 || queue_.remove(job)) {
      waiting.push_back(job);
    }
  }
  lock.unlock();
  for (const JobPointer& job : jobs) {
    job->stop.request_stop();
  }
  for (const JobPointer& job : waiting) {
    finish(job, JobResult{executor::failure(executor::ErrorCode::kCancelled)});
  }
}

void Scheduler::delete_session(const Principal& caller, const std::string& name,
                               const Respond& respond) {
  std::unique_lock lock(mutex_);
  const SessionPointer session = sessions_.find(caller, name);
  // Whoever deletes a session knows that its state is gone, so no later cell is told.
  store_.forget_session(caller, name);
  if (!session) {
    respond(no_such_session());
    return;
  }
  session->deleting.push_back(respond);
  if (session->is_deleted.exchange(true)) {
    return;
  }
  std::vector<JobPointer> cells;
  for (const std::string& job_id : session->open_jobs) {
    cells.push_back(open_.at({&caller, job_id}));
  }
  cancel_jobs(cells, std::move(lock));
  if (cells.empty()) {
    finish_deleting(*session);
  }
}

void Scheduler::finish_deleting(NamedSession& session) {
  const Response response = json_response(session.describe());
  session.close();
  try {
    // Again, since a cell may have started in the meantime.
    store_.forget_session(*session.caller, session.name);
  } catch (const StoreError& error) {
    log_.write("error", "fault", {{"message", error.what()}});
  }
  std::unique_lock lock(mutex_);
  sessions_.remove(session, "deleted");
  const std::vector<Respond> waiting = std::exchange(session.deleting, {});
  lock.unlock();
  for (const Respond& respond : waiting) {
    respond(response);
  }
}

Response Scheduler::held_jobs() const {
  const std::lock_guard lock(mutex_);
  return held_jobs_list(held_);
}

Response Scheduler::decide(const Principal& approver, const std::string& approval_id,
                           bool releases) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(held_, approval_id, &Job::approval_id);
  if (found == held_.end() || (*found)->expires_ms <= now_ms()) {
    return ApiError{ApiErrorCode::kNotFound,
                    "No run is held under this id. It may have been decided, or have expired."};
  }
  store_.record_approver((*found)->record, approver.name);
  const JobPointer job = std::move(*found);
  held_.erase(found);
  if (releases) {
    job->state = JobState::kQueued;
    job->request.run.released = true;
    queue_.add(job);
    changed_.notify_one();
  }
  lock.unlock();
  if (!releases) {
    finish(job, failed_job(RunStatus::kCancelled, "approval-refused",
                           "An approver has refused the run."));
  }
  return with_job_id(job->request.job_id,
                     json_response({{"approval_id", approval_id},
                                    {"decision", releases ? "released" : "rejected"}}));
}

void Scheduler::run_jobs(const std::stop_token& stop) {
  while (true) {
    JobPointer job;
    if (std::unique_lock lock(mutex_);
        !changed_.wait(lock, stop, [&] { return (job = queue_.begin_turn()) != nullptr; })) {
      return;
    }
    ++running_;
    const double wait_ms = milliseconds_since(job->admitted);
    ApiResult<JobResult> result;
    try {
      if (hold_cell(job)) {
        continue;
      }
      result = run(*job);
    } catch (const std::exception& error) {
      log_.write("error", "fault", {{"job_id", job->request.job_id}, {"message", error.what()}});
      result = job->record.time_limit
                   ? ApiResult<JobResult>(interrupted(job->record))
                   : api_error(ApiErrorCode::kStoreFailed,
                               "The store cannot be used, so the run was not started.");
      if (job->record.cell > 0) {
        job->session->lose_state(job->record.cell);
      }
    }
    if (result && stopping_ && result->run.status == RunStatus::kCancelled) {
      result->run.status = RunStatus::kUnavailable;
      result->run.error = interrupted(job->record).run.error;
    }
    if (result) {
      result->wait_ms = wait_ms;
    }
    finish(job, std::move(result));
  }
}

// A cell is held only when its turn has come, so that the approver sees its check against all the
// cells before it, and no other cell can change the session before it runs.
bool Scheduler::hold_cell(const JobPointer& job) {
  const JobRequest& request = job->request;
  if (!job->session || !request.profile->policy().needs_approval || request.run.released) {
    return false;
  }
  Report report = check_for_approval(*job, store_);
  std::unique_lock lock(mutex_);
  job->report = std::move(report);
  if (!job->report.allowed() || draining_ || !job->cancelling.empty() || job->session->is_deleted) {
    return false;
  }
  end_turn(*job);
  hold(job);
  const Response held = open_job_status(*job, kAccepted);
  const std::vector<Respond> waiting = std::exchange(job->waiting, {});
  lock.unlock();
  for (const Respond& respond : waiting) {
    respond(held);
  }
  return true;
}

ApiResult<JobResult> Scheduler::run(Job& job) {
  // `hold_cell` has not held it, because it could never be released.
  if (job.session && job.report.allowed() && !job.request.run.released) {
    return draining_ ? ApiResult<JobResult>(draining_error())
                     : JobResult{executor::failure(executor::ErrorCode::kCancelled)};
  }
  return sessions_.check_workspace(job.request, true).and_then([&] {
    return job.session ? execute_cell(job, store_, runner_) : execute(job, store_, runner_);
  });
}

void Scheduler::end_turn(const Job& job) {
  --running_;
  queue_.end_turn(job);
}

void Scheduler::finish(const JobPointer& job, ApiResult<JobResult> ended) {
  const JobRequest& request = job->request;
  const bool has_result = ended.has_value();
  Response response = has_result ? Response() : Response(ended.error());
  JobResult result = has_result ? *std::move(ended) : not_started(ended.error().message);
  result.check_ms = job->check_ms;
  RunResult& run = result.run;
  run.findings = run.findings.empty() ? job->report.findings : run.findings;
  if (job->session && (job->session->is_deleted || stopping_) && !run.state_lost) {
    tell_session_ended(run);
  }
  bool recorded = true;
  try {
    RenderedResult rendered = render_result(result, job->record);
    store_.finish(job->record, run, rendered.outcome, rendered.response, has_result);
    response = has_result ? Response(200, std::move(rendered.response)) : response;
  } catch (const std::exception& error) {
    log_.write("error", "fault", {{"job_id", request.job_id}, {"message", error.what()}});
    response = unrecorded_error();
    recorded = false;
  }
  // The record will say that the cell was interrupted, so later cells must not see what it did.
  if (!recorded && job->record.cell > 0) {
    job->session->lose_state(job->record.cell);
  }
  metrics_.count_run(request.profile->name, status_name(run.status), result.wait_ms / 1000,
                     run.timings.total_ms / 1000);
  bool ends_session = false;
  {
    const std::lock_guard lock(mutex_);
    open_.erase({request.caller, request.job_id});
    if (!recorded) {
      unrecorded_.push_back(job->record);
    }
    if (job->state == JobState::kRunning) {
      end_turn(*job);
    }
    if (job->session) {
      job->session->open_jobs.remove(request.job_id);
      ends_session = job->session->is_deleted && job->session->open_jobs.empty();
    }
    if (job->session && !queue_.empty()) {
      changed_.notify_all();
    }
    // Released before the response, so that the caller's next request finds room.
    job->slot = {};
    job->memory = {};
  }
  for (const Respond& respond : job->waiting) {
    respond(response);
  }
  if (!job->cancelling.empty()) {
    response =
        response.status == 200 ? ended_job_status(request.job_id, response.body.get()) : response;
  }
  for (const Respond& respond : job->cancelling) {
    respond(response);
  }
  log_.write("info", "job",
             with_cell({{"record", job->record.id},
                        {"caller", request.caller->name},
                        {"job_id", request.job_id},
                        {"profile", request.profile->name},
                        {"status", status_name(run.status)},
                        {"error", run.error ? Json(run.error->type) : Json()}},
                       request.session, job->record.cell));
  if (ends_session) {
    finish_deleting(*job->session);
  }
}

std::vector<JobPointer> Scheduler::take_held(std::int64_t expiring_by) {
  std::vector<JobPointer> taken;
  const std::lock_guard lock(mutex_);
  while (!held_.empty() && held_.front()->expires_ms <= expiring_by) {
    taken.push_back(held_.front());
    held_.pop_front();
  }
  return taken;
}

void Scheduler::clean_up() {
  for (const JobPointer& job : take_held(now_ms())) {
    finish(job, failed_job(RunStatus::kCancelled, "approval-expired",
                           "No approver released the run in time."));
  }
  std::unique_lock lock(mutex_);
  const std::vector<SessionPointer> expired = sessions_.take_expired();
  lock.unlock();
  for (const SessionPointer& session : expired) {
    session->close();
  }
  lock.lock();
  for (; !unrecorded_.empty(); unrecorded_.pop_back()) {
    finish_lost(unrecorded_.back());
  }
}

void Scheduler::drain() {
  draining_ = true;
  for (const JobPointer& job : take_held(INT64_MAX)) {
    finish(job, draining_error());
  }
}

void Scheduler::stop() {
  stopping_ = true;
  drain();
  std::unique_lock lock(mutex_);
  const std::list<JobPointer> queued = queue_.remove_all();
  const std::map<Key, JobPointer> open = open_;
  lock.unlock();
  for (const auto& [key, job] : open) {
    job->stop.request_stop();
  }
  for (const JobPointer& job : queued) {
    finish(job, draining_error());
  }
  threads_.clear();
}

std::vector<MetricSample> Scheduler::samples() const {
  const std::uint64_t running = running_;
  const std::uint64_t admitted = slots_.taken();
  return {{"run_slots", "Runs that can go on at once.", static_cast<std::uint64_t>(settings_.runs)},
          {"runs_running", "Runs that are going on.", running},
          {"runs_queued", "Runs that wait for a slot.", admitted - std::min(admitted, running)},
          {"runs_held", "Runs that needed approval and have not ended.", held_slots_.taken()}};
}

}  // namespace snipgate::worker
