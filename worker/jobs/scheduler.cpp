#include "worker/jobs/scheduler.h"

#include <algorithm>

#include "base/random_name.h"
#include "executor/errors.h"
#include "snipgate/render.h"
#include "worker/jobs/execution.h"
#include "worker/jobs/job_response.h"
#include "worker/jobs/job_status.h"

namespace snipgate::worker {
namespace {

constexpr int kAccepted = 202;

JobResult failed_job(RunStatus status, std::string type, std::string message,
                     std::string hint = "") {
  return {{.status = status,
           .error = RunError{std::move(type), std::nullopt, std::move(message), std::move(hint)}}};
}

JobResult interrupted() {
  JobResult result =
      failed_job(RunStatus::kUnavailable, "worker-interrupted",
                 "The worker stopped or failed while the snippet ran, so there is no result.",
                 "Send it again, with a new job id.");
  result.attempts = 1;
  return result;
}

JobResult not_started(std::string message) {
  return failed_job(RunStatus::kUnavailable, "not-started", std::move(message),
                    "Its job id is free again.");
}

tl::unexpected<ApiError> draining_error() {
  return api_error(ApiErrorCode::kDraining,
                   "The worker is stopping, and has not started this run. Send it again.");
}

ApiError unrecorded_error() {
  return {ApiErrorCode::kStoreFailed,
          "The job's record could not be written, so its answer is withheld."};
}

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
                     Log& log, Metrics& metrics)
    : settings_(settings),
      runner_(std::move(runner)),
      store_(store),
      log_(log),
      metrics_(metrics),
      slots_(slot_quota(settings.runs, settings.runs_per_caller, settings.queue, callers)),
      held_slots_(slot_quota(0, 0, settings.queue, callers)) {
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
      started ? interrupted() : not_started("The worker stopped before this run started.");
  const RenderedResult rendered = render_result(result, record.route, record.job_id);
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
  const JobRequest& request = job->request;
  const bool is_allowed = job->report.allowed();
  const bool is_held = is_allowed && request.profile->policy().needs_approval;
  QuotaLease slot(is_held ? held_slots_ : slots_, request.caller);
  if (is_allowed && !slot.take(1)) {
    return api_error(ApiErrorCode::kQueueFull,
                     is_held ? "Too many runs wait for approval." : "The queue of runs is full.");
  }
  return store_.admit(request, job->report).map([&](OpenRecord record) {
    job->record = std::move(record);
    job->slot = std::move(slot);
    job->admitted = Clock::now();
    open_[{request.caller, request.job_id}] = job;
    if (is_held) {
      job->state = JobState::kHeld;
      job->approval_id = random_name(16);
      job->expires_ms = now_ms() + settings_.approval_seconds * 1000;
      held_.push_back(job);
      log_.write("info", "held",
                 {{"caller", request.caller->name},
                  {"job_id", request.job_id},
                  {"approval_id", job->approval_id}});
    } else if (is_allowed) {
      queue_.push_back(job);
      changed_.notify_one();
    }
  });
}

void Scheduler::submit(JobRequest request, QuotaLease memory, const Respond& respond) {
  const Respond respond_with_id = [respond, job_id = request.job_id](Response response) {
    respond(with_job_id(job_id, std::move(response)));
  };
  const Clock::time_point began = Clock::now();
  Report report = request.profile->validator.check(request.source, declared_by(request.run));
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
  } else if (job->report.allowed()) {
    respond_or_wait(*job, job->request.waits, respond_with_id);
  } else {
    job->waiting.push_back(respond_with_id);
    lock.unlock();
    finish(job, JobResult{{RunStatus::kDenied}});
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
  const bool was_waiting = held_.remove(job) + queue_.remove(job) > 0;
  lock.unlock();
  job->stop.request_stop();
  if (was_waiting) {
    finish(job, JobResult{executor::failure(executor::ErrorCode::kCancelled)});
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
    queue_.push_back(job);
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

// Callers take turns. A run cannot be preempted, so a caller at its limit waits even while slots
// are free. A workspace runs one job at a time, in order of arrival.
Scheduler::JobPointer Scheduler::take_next() {
  JobPointer next;
  for (const JobPointer& job : queue_) {
    const CallerState& caller = callers_[job->request.caller];
    if (caller.running < settings_.runs_per_caller &&
        !busy_workspaces_.contains({job->request.caller, job->request.workspace}) &&
        (!next || caller.last_turn < callers_[next->request.caller].last_turn)) {
      next = job;
    }
  }
  if (next) {
    queue_.remove(next);
    next->state = JobState::kRunning;
    ++running_;
    CallerState& caller = callers_[next->request.caller];
    ++caller.running;
    caller.last_turn = ++turn_;
    if (!next->request.workspace.empty()) {
      busy_workspaces_.emplace(next->request.caller, next->request.workspace);
    }
  }
  return next;
}

void Scheduler::run_jobs(const std::stop_token& stop) {
  while (true) {
    JobPointer job;
    if (std::unique_lock lock(mutex_);
        !changed_.wait(lock, stop, [&] { return (job = take_next()) != nullptr; })) {
      return;
    }
    const double wait_ms = milliseconds_since(job->admitted);
    ApiResult<JobResult> result;
    try {
      result = execute(*job, store_, runner_);
    } catch (const std::exception& error) {
      log_.write("error", "fault", {{"job_id", job->request.job_id}, {"message", error.what()}});
      result = job->record.time_limit
                   ? ApiResult<JobResult>(interrupted())
                   : api_error(ApiErrorCode::kStoreFailed,
                               "The store cannot be used, so the run was not started.");
    }
    if (result && stopping_ && result->run.status == RunStatus::kCancelled) {
      result->run.status = RunStatus::kUnavailable;
      result->run.error = interrupted().run.error;
    }
    if (result) {
      result->wait_ms = wait_ms;
    }
    finish(job, std::move(result));
  }
}

void Scheduler::finish(const JobPointer& job, ApiResult<JobResult> ended) {
  const JobRequest& request = job->request;
  const bool has_result = ended.has_value();
  Response response = has_result ? Response() : Response(ended.error());
  JobResult result = has_result ? *std::move(ended) : not_started(ended.error().message);
  result.check_ms = job->check_ms;
  RunResult& run = result.run;
  run.findings = run.findings.empty() ? job->report.findings : run.findings;
  bool recorded = true;
  try {
    RenderedResult rendered = render_result(result, request.route, request.job_id);
    store_.finish(job->record, run, rendered.outcome, rendered.response, has_result);
    response = has_result ? Response(200, std::move(rendered.response)) : response;
  } catch (const std::exception& error) {
    log_.write("error", "fault", {{"job_id", request.job_id}, {"message", error.what()}});
    response = unrecorded_error();
    recorded = false;
  }
  metrics_.count_run(request.profile->name, status_name(run.status), result.wait_ms / 1000,
                     run.timings.total_ms / 1000);
  {
    const std::lock_guard lock(mutex_);
    open_.erase({request.caller, request.job_id});
    if (!recorded) {
      unrecorded_.push_back(job->record);
    }
    if (job->state == JobState::kRunning) {
      --running_;
      --callers_[request.caller].running;
      busy_workspaces_.erase({request.caller, request.workspace});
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
             {{"record", job->record.id},
              {"caller", request.caller->name},
              {"job_id", request.job_id},
              {"profile", request.profile->name},
              {"status", status_name(run.status)},
              {"error", run.error ? Json(run.error->type) : Json()}});
}

std::vector<Scheduler::JobPointer> Scheduler::take_held(std::int64_t expiring_by) {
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
  const std::lock_guard lock(mutex_);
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
  const std::list<JobPointer> queued = std::exchange(queue_, {});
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
