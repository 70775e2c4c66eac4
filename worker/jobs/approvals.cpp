#include "worker/jobs/approvals.h"

#include <algorithm>

#include "worker/jobs/execution.h"
#include "worker/jobs/job_failures.h"
#include "worker/jobs/job_status.h"

namespace snipgate::worker {

Response Approvals::list() { return held_jobs_list(shown_held_runs(*store_.connect())); }

bool Approvals::end(UnfinishedJob held, const JobResult& result, AdmissionLock admission) {
  if (held.waits_in_store()) {
    return recovery_.end_held(std::move(held), result);
  }
  const JobPointer job = scheduler_.take_held(held.record);
  admission.unlock();
  if (!job) {
    return false;
  }
  job->record.ended_by = held.record.ended_by;
  return scheduler_.finish(job, result) ? true : throw StoreError("its end was not recorded");
}

ApiResult<bool> Approvals::release_cell(const UnfinishedJob& held, const std::string& approver) {
  const JobPointer job = scheduler_.take_held(held.record);
  if (!job) {
    return false;
  }
  try {
    return jobs_.release(job->record, job->request, approver)
        .map([&](std::optional<std::int64_t> turn) {
          // Only the end of this worker's lease lets another take it.
          scheduler_.release(job, turn ? *turn : throw LeaseLost());
          return true;
        })
        .or_else([&](const ApiError& /*error*/) { scheduler_.hold_again(job); });
  } catch (...) {
    scheduler_.hold_again(job);
    throw;
  }
}

ApiResult<JobPointer> Approvals::restore(const UnfinishedJob& held, HeldRequest stored) {
  const Principal* caller = auth_.caller(held.record.caller);
  if (caller == nullptr) {
    return nullptr;
  }
  const auto profile = std::ranges::find(caller->profiles, held.record.profile, &NamedPolicy::name);
  if (profile == caller->profiles.end() ||
      profile->validator.policy_digest() != stored.policy_digest) {
    return nullptr;
  }
  const auto job =
      std::make_shared<Job>(Job{.request = std::move(stored.request), .record = held.record});
  JobRequest& request = job->request;
  request.caller = caller;
  request.profile = &*profile;
  request.run.tenant = auth_.tenant_of(*caller);
  request.run.released = true;
  job->record.budget = &caller->budget;
  job->record.term = store_.lease().term();
  job->record.files_in = workspace_for(request);
  job->record.files_to_approve = std::move(stored.files_to_approve);
  job->admitted -=
      std::chrono::milliseconds(std::max<std::int64_t>(0, now_ms() - held.record.received_ms));
  if (!request.session.empty()) {
    const ApiResult<SessionPointer> session = sessions_.admit(request);
    if (!session && Response(session.error()).retry_after) {
      return tl::unexpected(session.error());
    }
    // It was held as the first cell.
    if (!session || (*session)->state().cells > 0 || !(*session)->is_idle()) {
      return nullptr;
    }
    job->session = *session;
  }
  const Clock::time_point began = Clock::now();
  job->report = job->session ? job->session->check(request.source, declared_by(request.run))
                             : profile->validator.check(request.source, declared_by(request.run));
  job->check_ms = milliseconds_since(began);
  return job->report.allowed() ? job : nullptr;
}

ApiResult<bool> Approvals::release_from_store(const UnfinishedJob& held,
                                              const std::string& approver, QuotaLease& memory) {
  std::optional<HeldRequest> stored = load_held_request(*store_.connect(), held.record);
  if (!stored) {
    return false;
  }
  if (stored->bytes > kSmallMessage && !memory.take(stored->bytes)) {
    return api_error(ApiErrorCode::kBusy, "The worker has no room for this run's inputs now.");
  }
  const ApiResult<JobPointer> restored = restore(held, *std::move(stored));
  if (!restored) {
    return tl::unexpected(restored.error());
  }
  const JobPointer& job = *restored;
  if (!job) {
    UnfinishedJob outdated = held;
    outdated.record.ended_by = approver;
    return recovery_.end_held(std::move(outdated),
                              approval_outdated("The policy or the session has changed"));
  }
  ApiResult<QuotaLease> slot = scheduler_.take_slot(job->request);
  if (!slot) {
    return tl::unexpected(slot.error());
  }
  return jobs_.release(job->record, job->request, approver, sessions_.opening_of(job->session))
      .map([&](std::optional<std::int64_t> turn) {
        if (turn) {
          job->record.turn = *turn;
          job->slot = *std::move(slot);
          job->memory = std::move(memory);
          if (job->session) {
            sessions_.add_cell(job->session, job->record.job_id);
          }
          scheduler_.add(job, {});
        }
        return turn.has_value();
      });
}

Response Approvals::decide(const Principal& approver, const std::string& approval_id, bool releases,
                           QuotaLease& memory) {
  AdmissionLock admission = scheduler_.lock_admission();
  std::optional<UnfinishedJob> held;
  do {
    held = find_held_job(*store_.connect(), approval_id);
  } while (held && recovery_.recover(*held));
  if (held && held->is_elsewhere(store_.worker_id())) {
    return *held->owner;
  }
  ApiResult<bool> was_held = false;
  if (held && !releases) {
    held->record.ended_by = approver.name;
    was_held = end(
        *held,
        failed_job(RunStatus::kCancelled, "approval-refused", "An approver has refused the run."),
        std::move(admission));
  } else if (held) {
    const OpenRecord& record = held->record;
    if (auto owner = record.session.empty()
                         ? std::nullopt
                         : session_elsewhere(*store_.connect(), record.caller, record.session,
                                             store_.worker_id())) {
      return *std::move(owner);
    }
    was_held = scheduler_.is_draining() ? draining_error()
               : held->waits_in_store() ? release_from_store(*held, approver.name, memory)
                                        : release_cell(*held, approver.name);
  }
  if (!was_held) {
    return was_held.error();
  }
  if (!*was_held) {
    return ApiError{ApiErrorCode::kNotFound,
                    "No run is held under this id. It may have been decided, or have expired."};
  }
  return with_job_id(held->record.job_id,
                     json_response({{"approval_id", approval_id},
                                    {"decision", releases ? "released" : "rejected"}}));
}

void Approvals::clean_up() {
  std::vector<UnfinishedJob> expired = expired_held_jobs(*store_.connect());
  for (UnfinishedJob& held : expired) {
    end(std::move(held),
        failed_job(RunStatus::kCancelled, "approval-expired",
                   "No approver released the run in time."),
        scheduler_.lock_admission());
  }
  count_ = count_held_runs(*store_.connect());
}

MetricSample Approvals::sample() const {
  return {"runs_held", "Runs that wait for approval, in the whole store.", count_};
}

}  // namespace snipgate::worker
