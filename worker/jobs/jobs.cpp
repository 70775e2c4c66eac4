#include "worker/jobs/jobs.h"

#include <algorithm>

#include "analyzer/policy/policy.h"
#include "base/random_name.h"
#include "snipgate/render.h"
#include "worker/jobs/execution.h"

namespace snipgate::worker {
namespace {

constexpr int kAccepted = 202;

double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

Ending ended_by(RunStatus status, std::string type, std::string message, std::string hint = "") {
  return {{.status = status,
           .error = RunError{std::move(type), std::nullopt, std::move(message), std::move(hint)}}};
}

Ending interrupted() {
  Ending ending =
      ended_by(RunStatus::kUnavailable, "worker-interrupted",
               "The worker stopped or failed while the snippet ran, so there is no result.",
               "Send it again, with a new job id.");
  ending.attempts = 1;
  return ending;
}

Ending not_started(std::string why) {
  return ended_by(RunStatus::kUnavailable, "not-started", std::move(why),
                  "Its job id is free again.");
}

tl::unexpected<Refusal> handed_back() {
  return refuse(Refused::kDraining,
                "The worker is stopping, and has not started this run. Send it again.");
}

Refusal unrecorded() {
  return {Refused::kStoreFailed,
          "The job's record could not be written, so its answer is withheld."};
}

Reply about(const std::string& job_id, Reply reply) {
  reply.job_id = job_id;
  return reply;
}

// With several callers, one may fill half of the queue, and each can always have one job.
Shares places_for(std::int64_t slots, std::int64_t own_slots, std::int64_t waiting,
                  std::size_t callers) {
  return {static_cast<std::uint64_t>(slots + waiting),
          static_cast<std::uint64_t>(own_slots + (callers > 1 ? waiting / 2 : waiting)), 1};
}

}  // namespace

Jobs::Jobs(const Settings& settings, std::size_t callers, Runner runner, Ledger& ledger, Log& log,
           Metrics& metrics)
    : settings_(settings),
      runner_(std::move(runner)),
      ledger_(ledger),
      log_(log),
      metrics_(metrics),
      places_(places_for(settings.runs, settings.runs_per_caller, settings.queue, callers)),
      held_places_(places_for(0, 0, settings.queue, callers)) {
  for (const Entry& entry : ledger_.unfinished()) {
    close_lost(entry);
  }
  for (std::int64_t count = 0; count < settings.runs; ++count) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

// One that had started may have had effects, so its id stays taken.
void Jobs::close_lost(const Entry& entry) {
  const bool started = entry.allowed.has_value();
  const Ending ending =
      started ? interrupted() : not_started("The worker stopped before this run started.");
  ledger_.finish(entry, ending.result, account_of(ending, entry.route, entry.job_id), started);
  log_.write("warning", "recovered",
             {{"record", entry.record},
              {"caller", entry.caller},
              {"job_id", entry.job_id},
              {"started", started}});
}

// Gives an empty reply if `respond` has been put with the job.
std::optional<Reply> Jobs::repeat(const Order& order, const Respond& respond) {
  Refusal conflict{Refused::kJobConflict, "This `job_id` was first sent with another request."};
  if (const auto found = open_.find({order.caller, order.job_id}); found != open_.end()) {
    Job& job = *found->second;
    if (job.order.fingerprint != order.fingerprint) {
      return conflict;
    }
    if (!order.waits || job.state == JobState::kHeld) {
      return open_job_document(job, kAccepted);
    }
    // Nothing tells us that a client has gone, and one that keeps trying must not fill every place.
    constexpr std::size_t kMostWaiting = 32;
    if (job.waiting.size() >= kMostWaiting) {
      job.waiting.front()(
          about(order.job_id, Refusal{Refused::kBusy, "Too many requests wait for this job."}));
      job.waiting.erase(job.waiting.begin());
    }
    job.waiting.push_back(respond);
    return Reply();
  }
  std::optional<EarlierJob> earlier = ledger_.earlier(*order.caller, order.job_id);
  if (!earlier || earlier->fingerprint.empty()) {
    return std::nullopt;
  }
  if (earlier->fingerprint != order.fingerprint) {
    return conflict;
  }
  if (earlier->answer) {
    return Reply(200, *std::move(earlier->answer));
  }
  return earlier->finished ? Refusal{Refused::kAnswerExpired,
                                     "This job has ended, and its answer is no longer kept."}
                           : unrecorded();
}

Granted<Jobs::JobPointer> Jobs::admit(Order order, Report report) {
  if (draining_) {
    return handed_back();
  }
  const bool holds = report.allowed() && order.offer->validator.policy()->needs_approval;
  Share place(holds ? held_places_ : places_, order.caller);
  if (report.allowed() && !place.take(1)) {
    return refuse(Refused::kQueueFull,
                  holds ? "Too many runs wait for approval." : "The queue of runs is full.");
  }
  return ledger_.admit(order, report).map([&](Entry entry) {
    const Key key(order.caller, order.job_id);
    auto job = std::make_shared<Job>(Job{std::move(order), std::move(report), std::move(entry)});
    job->place = std::move(place);
    if (holds) {
      job->state = JobState::kHeld;
      job->approval_id = random_name(16);
      job->expires_ms = now_ms() + settings_.approval_seconds * 1000;
      log_.write(
          "info", "held",
          {{"caller", key.first->name}, {"job_id", key.second}, {"approval_id", job->approval_id}});
    }
    if (job->report.allowed()) {
      (holds ? held_ : queue_).push_back(job);
    }
    return open_[key] = job;
  });
}

void Jobs::submit(Order order, Share memory, const Respond& respond) {
  const Clock::time_point began = Clock::now();
  Report report = order.offer->validator.check(order.source, declared_by(order.request));
  const double check_ms = ms_since(began);
  const std::string job_id = order.job_id;
  std::unique_lock lock(mutex_);
  std::optional<Reply> reply = order.has_own_id ? repeat(order, respond) : std::nullopt;
  const Granted<JobPointer> admitted =
      reply ? JobPointer() : admit(std::move(order), std::move(report));
  const JobPointer job = admitted.value_or(nullptr);
  if (!admitted) {
    reply = admitted.error();
  } else if (job) {
    job->check_ms = check_ms;
    job->memory = std::move(memory);
    if (job->report.allowed() && (!job->order.waits || job->state == JobState::kHeld)) {
      reply = open_job_document(*job, kAccepted);
    } else {
      job->waiting.push_back(respond);
    }
  }
  lock.unlock();
  changed_.notify_one();
  if (reply && reply->body) {
    respond(about(job_id, *std::move(reply)));
  } else if (job && !job->report.allowed()) {
    close(job, Ending{{RunStatus::kDenied}});
  }
}

Reply Jobs::status(const Principal& caller, const std::string& job_id) {
  const std::lock_guard lock(mutex_);
  if (const auto found = open_.find({&caller, job_id}); found != open_.end()) {
    return open_job_document(*found->second, 200);
  }
  const std::optional<EarlierJob> earlier = ledger_.earlier(caller, job_id);
  if (!earlier) {
    return Refusal{Refused::kNotFound, "This caller has no such job."};
  }
  return earlier->finished
             ? ended_job_document(job_id, earlier->answer ? &*earlier->answer : nullptr)
             : unrecorded();
}

void Jobs::cancel(const Principal& caller, const std::string& job_id, const Respond& respond) {
  std::unique_lock lock(mutex_);
  const auto found = open_.find({&caller, job_id});
  if (found == open_.end()) {
    lock.unlock();
    respond(status(caller, job_id));
    return;
  }
  const JobPointer job = found->second;
  job->watching.push_back(respond);
  const bool waited = held_.remove(job) + queue_.remove(job) > 0;
  lock.unlock();
  job->stop.request_stop();
  if (waited) {
    close(job, ended_by(RunStatus::kCancelled, "cancelled", "The run was cancelled."));
  }
}

Reply Jobs::held_runs() const {
  const std::lock_guard lock(mutex_);
  return held_runs_document(held_);
}

Reply Jobs::decide(const Principal& approver, const std::string& approval_id, bool releases) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(held_, approval_id, &Job::approval_id);
  if (found == held_.end() || (*found)->expires_ms <= now_ms()) {
    return Refusal{Refused::kNotFound,
                   "No run is held under this id. It may have been decided, or have expired."};
  }
  ledger_.note_approver((*found)->entry, approver.name);
  const JobPointer job = std::move(*found);
  held_.erase(found);
  if (releases) {
    job->state = JobState::kQueued;
    job->order.request.released = true;
    queue_.push_back(job);
    changed_.notify_one();
  }
  lock.unlock();
  if (!releases) {
    close(job,
          ended_by(RunStatus::kCancelled, "approval-refused", "An approver has refused the run."));
  }
  return about(job->order.job_id, document({{"approval_id", approval_id},
                                            {"decision", releases ? "released" : "rejected"}}));
}

// Callers take turns. A run cannot be interrupted, so a caller that has its share of the slots
// waits even while others are free. A workspace has one run at a time, in the order of their
// arrival.
Jobs::JobPointer Jobs::take_next() {
  JobPointer next;
  for (const JobPointer& job : queue_) {
    const CallerState& caller = callers_[job->order.caller];
    if (caller.running < settings_.runs_per_caller &&
        !busy_workspaces_.contains({job->order.caller, job->order.workspace}) &&
        (!next || caller.last_turn < callers_[next->order.caller].last_turn)) {
      next = job;
    }
  }
  if (next) {
    queue_.remove(next);
    next->state = JobState::kRunning;
    ++running_;
    CallerState& caller = callers_[next->order.caller];
    ++caller.running;
    caller.last_turn = ++turn_;
    if (!next->order.workspace.empty()) {
      busy_workspaces_.emplace(next->order.caller, next->order.workspace);
    }
  }
  return next;
}

void Jobs::work(const std::stop_token& stop) {
  while (true) {
    JobPointer job;
    if (std::unique_lock lock(mutex_);
        !changed_.wait(lock, stop, [&] { return (job = take_next()) != nullptr; })) {
      return;
    }
    const double wait_ms = ms_since(job->admitted);
    Granted<Ending> ending;
    try {
      ending = execute(job->order, *job->report.approved, job->entry, ledger_, runner_,
                       job->stop.get_token());
    } catch (const std::exception& fault) {
      log_.write("error", "fault", {{"job_id", job->order.job_id}, {"message", fault.what()}});
      ending = job->entry.allowed ? Granted<Ending>(interrupted())
                                  : refuse(Refused::kStoreFailed,
                                           "The store cannot be used, so the run was not started.");
    }
    if (ending && stopping_ && ending->result.status == RunStatus::kCancelled) {
      ending->result.status = RunStatus::kUnavailable;
      ending->result.error = interrupted().result.error;
    }
    if (ending) {
      ending->wait_ms = wait_ms;
    }
    close(job, std::move(ending));
  }
}

void Jobs::close(const JobPointer& job, Granted<Ending> granted) {
  const Order& order = job->order;
  const bool binding = granted.has_value();
  Reply reply = binding ? Reply() : Reply(granted.error());
  Ending ending = binding ? *std::move(granted) : not_started(granted.error().message);
  ending.check_ms = job->check_ms;
  RunResult& result = ending.result;
  result.findings = result.findings.empty() ? job->report.findings : result.findings;
  bool recorded = true;
  try {
    Account account = account_of(ending, order.route, order.job_id);
    ledger_.finish(job->entry, result, account, binding);
    reply = binding ? Reply(200, std::move(account.answer)) : reply;
  } catch (const std::exception& fault) {
    log_.write("error", "fault", {{"job_id", order.job_id}, {"message", fault.what()}});
    reply = unrecorded();
    recorded = false;
  }
  metrics_.count_run(order.offer->name, status_name(result.status), ending.wait_ms / 1000,
                     result.timings.total_ms / 1000);
  {
    const std::lock_guard lock(mutex_);
    open_.erase({order.caller, order.job_id});
    if (!recorded) {
      unrecorded_.push_back(job->entry);
    }
    if (job->state == JobState::kRunning) {
      --running_;
      --callers_[order.caller].running;
      busy_workspaces_.erase({order.caller, order.workspace});
    }
    // Before the answer, so that the caller's next request finds the room.
    job->place = {};
    job->memory = {};
  }
  for (const Respond& respond : job->waiting) {
    respond(about(order.job_id, reply));
  }
  if (!job->watching.empty()) {
    reply = reply.status == 200 ? ended_job_document(order.job_id, reply.body.get()) : reply;
  }
  for (const Respond& respond : job->watching) {
    respond(reply);
  }
  log_.write("info", "job",
             {{"record", job->entry.record},
              {"caller", order.caller->name},
              {"job_id", order.job_id},
              {"profile", order.offer->name},
              {"status", status_name(result.status)},
              {"error", result.error ? Json(result.error->type) : Json()}});
}

std::vector<Jobs::JobPointer> Jobs::take_held(std::int64_t expiring_by) {
  std::vector<JobPointer> taken;
  const std::lock_guard lock(mutex_);
  while (!held_.empty() && held_.front()->expires_ms <= expiring_by) {
    taken.push_back(held_.front());
    held_.pop_front();
  }
  return taken;
}

void Jobs::tidy() {
  for (const JobPointer& job : take_held(now_ms())) {
    close(job, ended_by(RunStatus::kCancelled, "approval-expired",
                        "No approver released the run in time."));
  }
  const std::lock_guard lock(mutex_);
  for (; !unrecorded_.empty(); unrecorded_.pop_back()) {
    close_lost(unrecorded_.back());
  }
}

void Jobs::drain() {
  draining_ = true;
  for (const JobPointer& job : take_held(INT64_MAX)) {
    close(job, handed_back());
  }
}

void Jobs::stop() {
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
    close(job, handed_back());
  }
  threads_.clear();
}

std::vector<Reading> Jobs::readings() const {
  const std::uint64_t running = running_;
  const std::uint64_t placed = places_.taken();
  return {{"run_slots", "Runs that can go on at once.", static_cast<std::uint64_t>(settings_.runs)},
          {"runs_running", "Runs that are going on.", running},
          {"runs_queued", "Runs that wait for a slot.", placed - std::min(placed, running)},
          {"runs_held", "Runs that needed approval and have not ended.", held_places_.taken()}};
}

}  // namespace snipgate::worker
