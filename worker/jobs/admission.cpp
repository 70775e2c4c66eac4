#include "worker/jobs/admission.h"

#include "worker/jobs/job_failures.h"
#include "worker/jobs/job_status.h"

namespace snipgate::worker {
namespace {

Response stored_status(const std::string& job_id, const std::optional<StoredJob>& stored) {
  if (!stored) {
    return ApiError{ApiErrorCode::kNotFound, "This caller has no such job."};
  }
  return stored->unfinished
             ? open_job_status(*stored->unfinished, 200)
             : ended_job_status(job_id, stored->response ? &*stored->response : nullptr);
}

}  // namespace

std::optional<Response> Admission::response_to_repeat(const JobRequest& request) {
  std::optional<StoredJob> stored = recovery_.find_job(*request.caller, request.job_id);
  if (!stored || stored->fingerprint.empty()) {
    return std::nullopt;
  }
  if (stored->fingerprint != request.fingerprint) {
    return job_conflict();
  }
  if (const auto& job = stored->unfinished) {
    return request.waits && !job->is_held() && job->owner ? Response(*job->owner)
                                                          : open_job_status(*job, kAccepted);
  }
  return stored->response ? Response(200, *std::move(stored->response))
                          : ApiError{ApiErrorCode::kAnswerExpired,
                                     "This job has ended, and its answer is no longer kept."};
}

ApiResult<std::optional<OpenRecord>> Admission::admit(Job& job, bool is_held) {
  const JobRequest& request = job.request;
  if (scheduler_.is_draining()) {
    return draining_error();
  }
  // Before the session is looked up: if that is ours no longer, this term has ended too.
  NewJob wanted{request, job.report, store_.lease().term()};
  if (!request.session.empty()) {
    auto session = sessions_.admit(request);
    if (!session) {
      return tl::unexpected(session.error());
    }
    job.session = *std::move(session);
    wanted.opening = sessions_.opening_of(job.session);
  }
  if (is_held) {
    wanted.to_hold = run_to_hold(job);
    if (wanted.to_hold->request.size() > kMaxValueBytes) {
      return api_error(ApiErrorCode::kBodyTooLarge, "The store cannot hold a run of this size.",
                       passed_cap(wanted.to_hold->request.size(), kMaxValueBytes));
    }
  } else if (job.session || job.report.allowed()) {
    auto slot = scheduler_.take_slot(request);
    if (!slot) {
      return tl::unexpected(slot.error());
    }
    job.slot = *std::move(slot);
  }
  return jobs_.admit(wanted);
}

bool Admission::submit(JobRequest request, QuotaLease& memory, const Respond& respond) {
  const Respond respond_with_id = [respond, job_id = request.job_id](Response response) {
    respond(with_job_id(job_id, std::move(response)));
  };
  const Clock::time_point began = Clock::now();
  const Validator& validator = request.profile->validator;
  const bool needs_approval = validator.policy()->needs_approval;
  Report report = request.session.empty()
                      ? validator.check(request.source, declared_by(request.run))
                      : Report();
  const bool is_held = needs_approval && report.allowed();
  const auto job = std::make_shared<Job>(Job{.request = std::move(request),
                                             .report = std::move(report),
                                             .check_ms = milliseconds_since(began)});
  std::unique_lock admission = scheduler_.lock_admission();
  if (job->request.may_be_repeat) {
    if (scheduler_.respond_to_repeat(job->request, respond_with_id)) {
      return true;
    }
    if (std::optional<Response> response = response_to_repeat(job->request)) {
      respond_with_id(*std::move(response));
      return true;
    }
  }
  ApiResult<std::optional<OpenRecord>> record = admit(*job, is_held);
  if (!record) {
    job->slot = {};
    const std::optional<Peer> other = record.error().code == ApiErrorCode::kSessionCount
                                          ? sessions_.find_room_elsewhere(*job->request.caller)
                                          : std::nullopt;
    respond_with_id(other ? Response(*other) : record.error());
    return true;
  }
  if (!*record) {
    return false;
  }
  job->record = **std::move(record);
  if (is_held) {
    job->state = JobState::kHeld;
    log_.held(job->record);
    respond_with_id(open_job_status(*job, kAccepted));
    return true;
  }
  job->memory = std::move(memory);
  job->admitted = Clock::now();
  if (job->session) {
    // No connection is kept waiting for an approver, who may first have an earlier cell to see.
    job->request.waits = job->request.waits && (!needs_approval || job->session->is_idle());
    sessions_.add_cell(job->session, job->record.job_id);
  }
  const bool is_denied = !job->record.charged;
  scheduler_.add(job, respond_with_id);
  admission.unlock();
  if (is_denied) {
    scheduler_.finish(job, JobResult{runner_.denied(validator, job->report.findings)});
  }
  return true;
}

Response Admission::status(const Principal& caller, const std::string& job_id) {
  if (std::optional<Response> here = scheduler_.status(caller, job_id)) {
    return *std::move(here);
  }
  return stored_status(job_id, find_job(*store_.connect(), caller.name, job_id));
}

void Admission::cancel(const Principal& caller, const std::string& job_id, const Respond& respond) {
  // Again if the job has moved in the meantime.
  while (!scheduler_.cancel(caller, job_id, respond)) {
    const auto admission = scheduler_.lock_admission();
    const std::optional<StoredJob> stored = recovery_.find_job(caller, job_id);
    if (!stored || !stored->unfinished) {
      respond(stored_status(job_id, stored));
      return;
    }
    const UnfinishedJob& job = *stored->unfinished;
    if (job.is_elsewhere(store_.worker_id())) {
      respond(*job.owner);
      return;
    }
    if (job.waits_in_store()) {
      recovery_.end_held(job, cancelled_job());
    }
  }
}

}  // namespace snipgate::worker
