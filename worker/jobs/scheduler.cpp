#include "worker/jobs/scheduler.h"

#include <algorithm>

#include "api/render/json.h"
#include "worker/jobs/cell_execution.h"
#include "worker/jobs/execution.h"
#include "worker/jobs/job_failures.h"
#include "worker/jobs/job_response.h"
#include "worker/jobs/job_status.h"
#include "worker/store/job_closing.h"

namespace snipgate::worker {
namespace {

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

Scheduler::Scheduler(const Settings& settings, std::size_t callers, Runner runner, Store& store,
                     JobStore& jobs, JobLog log)
    : settings_(settings),
      runner_(std::move(runner)),
      store_(store),
      jobs_(jobs),
      log_(log),
      slots_(slot_quota(settings.runs, settings.runs_per_caller, settings.queue, callers)),
      held_slots_(slot_quota(0, 0, settings.queue, callers)),
      queue_(settings.runs_per_caller) {
  for (std::int64_t count = 0; count < settings.runs; ++count) {
    threads_.emplace_back([this](const std::stop_token& stop) { run_jobs(stop); });
  }
}

ApiResult<QuotaLease> Scheduler::take_slot(const JobRequest& request) {
  const bool needs_approval = request.profile->policy().needs_approval;
  QuotaLease slot(needs_approval ? held_slots_ : slots_, request.caller);
  if (!slot.take(1)) {
    return api_error(ApiErrorCode::kQueueFull,
                     needs_approval ? "Too many runs wait for approval, or have just had it."
                                    : "The queue of runs is full.");
  }
  return slot;
}

void Scheduler::add(const JobPointer& job, const Respond& respond) {
  const std::lock_guard lock(mutex_);
  open_[{job->record.caller, job->record.job_id}] = job;
  if (respond) {
    respond_or_wait(*job, job->request.waits || !job->record.charged, respond);
  }
  if (job->record.charged) {
    queue_.add(job);
    changed_.notify_one();
  }
}

JobPointer Scheduler::find(const Key& key) const {
  const auto found = open_.find(key);
  return found == open_.end() ? nullptr : found->second;
}

std::vector<JobPointer> Scheduler::cells_of(const NamedSession& session) const {
  std::vector<JobPointer> cells;
  for (const std::string& job_id : session.open_cells()) {
    if (JobPointer job = find({session.caller->name, job_id})) {
      cells.push_back(std::move(job));
    }
  }
  return cells;
}

bool Scheduler::has(const OpenRecord& record) const {
  const std::lock_guard lock(mutex_);
  const JobPointer job = find({record.caller, record.job_id});
  return job && job->record.id == record.id;
}

bool Scheduler::respond_to_repeat(const JobRequest& request, const Respond& respond) {
  const std::lock_guard lock(mutex_);
  const JobPointer job = find({request.caller->name, request.job_id});
  if (job && job->request.fingerprint == request.fingerprint) {
    respond_or_wait(*job, request.waits, respond);
  } else if (job) {
    respond(job_conflict());
  }
  return job != nullptr;
}

std::optional<Response> Scheduler::status(const Principal& caller,
                                          const std::string& job_id) const {
  const std::lock_guard lock(mutex_);
  const JobPointer job = find({caller.name, job_id});
  // After a lapse of the lease, the store may have closed it.
  return job && store_.lease().is_in_force(job->record.term)
             ? std::optional(open_job_status(*job, 200))
             : std::nullopt;
}

bool Scheduler::cancel(const Principal& caller, const std::string& job_id, const Respond& respond) {
  std::unique_lock lock(mutex_);
  const JobPointer job = find({caller.name, job_id});
  if (job) {
    job->cancelling.push_back(respond);
    end_jobs({job}, cancelled_job(), std::move(lock));
  }
  return job != nullptr;
}

void Scheduler::cancel_cells(const NamedSession& session, std::function<void()> then) {
  std::unique_lock lock(mutex_);
  const std::vector<JobPointer> cells = cells_of(session);
  const auto left = std::make_shared<std::atomic<std::size_t>>(cells.size() + 1);
  const Respond count = [left, then = std::move(then)](const Response& /*response*/) {
    if (--*left == 0) {
      then();
    }
  };
  for (const JobPointer& job : cells) {
    job->cancelling.push_back(count);
  }
  end_jobs(cells, cancelled_job(), std::move(lock));
  count({});
}

// Those that are running end on their own threads.
void Scheduler::end_jobs(const std::vector<JobPointer>& jobs, const ApiResult<JobResult>& unstarted,
                         std::unique_lock<std::mutex> lock) {
  std::vector<JobPointer> waiting;
  for (const JobPointer& job : jobs) {
    if (held_.erase(job) > 0 || queue_.remove(job)) {
      waiting.push_back(job);
    }
    job->is_ending = true;
  }
  lock.unlock();
  for (const JobPointer& job : jobs) {
    job->stop.request_stop();
  }
  for (const JobPointer& job : waiting) {
    finish(job, unstarted);
  }
}

JobPointer Scheduler::take_held(const OpenRecord& record) {
  const std::lock_guard lock(mutex_);
  JobPointer job = find({record.caller, record.job_id});
  return held_.erase(job) > 0 ? job : nullptr;
}

void Scheduler::release(const JobPointer& job, std::int64_t turn) {
  const std::lock_guard lock(mutex_);
  job->state = JobState::kQueued;
  job->request.run.released = true;
  job->record.turn = turn;
  queue_.add(job);
  changed_.notify_one();
}

void Scheduler::hold_again(const JobPointer& job) {
  const std::lock_guard lock(mutex_);
  held_.insert(job);
}

JobPointer Scheduler::next_job(const std::stop_token& stop) {
  JobPointer job;
  std::unique_lock lock(mutex_);
  while (!job && !stop.stop_requested()) {
    const bool polls = queue_.has_postponed();
    changed_.wait_for(lock, stop, polls ? RunQueue::kRetryInterval : std::chrono::hours(1), [&] {
      job = queue_.begin_turn();
      return job || queue_.has_postponed() != polls;
    });
  }
  return job;
}

void Scheduler::run_jobs(const std::stop_token& stop) {
  while (const JobPointer job = next_job(stop)) {
    const double wait_ms = milliseconds_since(job->admitted);
    std::optional<ApiResult<JobResult>> ended;
    try {
      ended = take_turn(job);
    } catch (const std::exception& error) {
      log_.fault(job->record, error);
      ended = job->record.time_limit ? ApiResult<JobResult>(interrupted(job->record))
                                     : unstarted_error();
      if (job->record.cell > 0) {
        job->session->lose_state(job->record.cell);
      }
    }
    if (!ended) {
      continue;
    }
    ApiResult<JobResult>& result = *ended;
    if (result && result->run.status == RunStatus::kCancelled &&
        (stopping_ || job->record.term.stop_requested())) {
      result->run.status = RunStatus::kUnavailable;
      result->run.error = interrupted(job->record).run.error;
    }
    if (result) {
      result->wait_ms = wait_ms;
    }
    finish(job, std::move(result));
  }
}

std::optional<ApiResult<JobResult>> Scheduler::take_turn(const JobPointer& job) {
  const ApiResult<bool> has_come = jobs_.has_turn_come(job->record, job->request);
  if (!has_come) {
    return tl::unexpected(has_come.error());
  }
  const auto unstarted = [this] {
    return stopping_ ? ApiResult<JobResult>(draining_error()) : cancelled_job();
  };
  {
    const std::lock_guard lock(mutex_);
    if (job->is_ending) {
      return unstarted();
    }
    if (!*has_come) {
      queue_.postpone(job);
      changed_.notify_all();
      return std::nullopt;
    }
    job->state = JobState::kRunning;
    ++running_;
  }
  if (hold_cell(job)) {
    return std::nullopt;
  }
  // `hold_cell` has not held it, because it could never be released.
  if (job->session && job->report.allowed() && !job->request.run.released) {
    return draining_ ? draining_error() : unstarted();
  }
  const std::stop_callback on_lost_lease(job->record.term, [&job] { job->stop.request_stop(); });
  return job->session ? execute_cell(*job, jobs_, runner_) : execute(*job, jobs_, runner_);
}

// A cell is held only when its turn has come, so that the approver sees its check against all the
// cells before it, and no other cell can change the session before it runs.
bool Scheduler::hold_cell(const JobPointer& job) {
  const JobRequest& request = job->request;
  if (!job->session || !request.profile->policy().needs_approval || request.run.released) {
    return false;
  }
  Report report = check_for_approval(*job, jobs_);
  const auto admission = lock_admission();
  std::unique_lock lock(mutex_);
  job->report = std::move(report);
  if (!job->report.allowed() || draining_) {
    return false;
  }
  lock.unlock();
  jobs_.hold_cell(job->record, run_to_hold(*job));
  lock.lock();
  if (job->is_ending) {
    return false;
  }
  --running_;
  queue_.end_turn(*job);
  job->state = JobState::kHeld;
  held_.insert(job);
  log_.held(job->record);
  for (const Respond& respond : std::exchange(job->waiting, {})) {
    respond(open_job_status(*job, kAccepted));
  }
  return true;
}

bool Scheduler::finish(const JobPointer& job, ApiResult<JobResult> ended) {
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
    close_own_job(store_, job->record, {run, rendered.outcome, rendered.response, has_result},
                  job->session ? serialise(job->session->describe()) : "");
    response = has_result ? Response(200, std::move(rendered.response)) : response;
  } catch (const std::exception& error) {
    log_.fault(job->record, error);
    response = unrecorded_error();
    recorded = false;
  }
  // The record will say that the cell was interrupted, so later cells must not see what it did.
  if (!recorded && job->record.cell > 0) {
    job->session->lose_state(job->record.cell);
  }
  log_.ended(job->record, result);
  remove(job, response);
  return recorded;
}

void Scheduler::remove(const JobPointer& job, const Response& response) {
  const std::string& job_id = job->record.job_id;
  {
    const std::lock_guard lock(mutex_);
    open_.erase({job->record.caller, job_id});
    running_ -= job->state == JobState::kRunning ? 1 : 0;
    queue_.end_turn(*job);
    if (job->session) {
      job->session->remove_cell(job_id);
    }
    if ((job->session || job->record.turn != 0) && !queue_.empty()) {
      changed_.notify_all();
    }
    // Released before the response, so that the caller's next request finds room.
    job->slot = {};
    job->memory = {};
  }
  for (const Respond& respond : job->waiting) {
    respond(response);
  }
  for (const Respond& respond : job->cancelling) {
    respond(response.status == 200 ? ended_job_status(job_id, response.body.get()) : response);
  }
}

void Scheduler::drop_held_cells() {
  std::unique_lock lock(mutex_);
  std::vector<JobPointer> dropped;
  std::vector<JobPointer> behind;
  std::erase_if(held_, [&](const JobPointer& job) {
    if (!draining_ && !job->record.term.stop_requested() && !job->is_ending) {
      return false;
    }
    dropped.push_back(job);
    std::ranges::remove_copy(cells_of(*job->session), std::back_inserter(behind), job);
    return true;
  });
  const auto error = draining_ ? draining_error() : unstarted_error();
  end_jobs(behind, error, std::move(lock));
  for (const JobPointer& job : dropped) {
    remove(job, error.value());
  }
}

void Scheduler::drain() {
  {
    const auto admission = lock_admission();
    draining_ = true;
  }
  drop_held_cells();
}

void Scheduler::stop() {
  stopping_ = true;
  drain();
  std::unique_lock lock(mutex_);
  std::vector<JobPointer> all;
  all.reserve(open_.size());
  for (const auto& [key, job] : open_) {
    all.push_back(job);
  }
  end_jobs(all, draining_error(), std::move(lock));
  threads_.clear();
}

std::vector<MetricSample> Scheduler::samples() const {
  const std::uint64_t running = running_;
  const std::uint64_t admitted = slots_.taken();
  return {{"run_slots", "Runs that can go on at once.", static_cast<std::uint64_t>(settings_.runs)},
          {"runs_running", "Runs that are going on.", running},
          {"runs_queued", "Runs that wait for a slot.", admitted - std::min(admitted, running)}};
}

}  // namespace snipgate::worker
