// Takes each job through its states: admitted, perhaps held for approval, queued, run and recorded.
// The response is sent only after that.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "snipgate/runner.h"
#include "worker/job_request.h"
#include "worker/jobs/job.h"
#include "worker/jobs/run_queue.h"
#include "worker/jobs/session_registry.h"
#include "worker/log.h"
#include "worker/metrics.h"
#include "worker/quota.h"
#include "worker/store/job_store.h"

namespace snipgate::worker {

// Thread-safe. A method that uses the store can throw StoreError, and has then not called
// `respond`.
class Scheduler {
 public:
  // Closes the records that an earlier process left open.
  Scheduler(const Settings& settings, std::size_t callers, Runner runner, JobStore& store,
            SessionRegistry& sessions, Log& log, Metrics& metrics);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): only if a constant JSON initializer were malformed.
  ~Scheduler() { stop(); }

  // `memory` is held until the job has ended.
  void submit(JobRequest request, QuotaLease memory, const Respond& respond);
  Response status(const Principal& caller, const std::string& job_id);
  // Responds when the job has ended.
  void cancel(const Principal& caller, const std::string& job_id, const Respond& respond);
  // Cancels the session's cells, and responds when they and its interpreter have ended.
  void delete_session(const Principal& caller, const std::string& name, const Respond& respond);

  Response held_jobs() const;
  Response decide(const Principal& approver, const std::string& approval_id, bool releases);

  // Ends held jobs and sessions that have expired, and retries records that could not be written.
  void clean_up();
  // Rejects new jobs from now on, and those that are held.
  void drain();
  // Ends all jobs, and returns when each has had its response.
  void stop();

  // These do not take the scheduler's lock.
  bool is_draining() const { return draining_; }
  std::uint64_t open_jobs() const { return slots_.taken() + held_slots_.taken(); }
  std::vector<MetricSample> samples() const;

 private:
  using Key = std::pair<const Principal*, std::string>;

  // These four need the lock to be held.
  bool respond_to_duplicate(const JobRequest& request, const Respond& respond);
  ApiResult<void> admit(const JobPointer& job);
  void hold(const JobPointer& job);
  void end_turn(const Job& job);

  std::vector<JobPointer> take_held(std::int64_t expiring_by);
  void run_jobs(const std::stop_token& stop);
  // Whether the job is a cell that now waits for an approver.
  bool hold_cell(const JobPointer& job);
  ApiResult<JobResult> run(Job& job);
  void cancel_jobs(const std::vector<JobPointer>& jobs, std::unique_lock<std::mutex> lock);
  void finish_deleting(NamedSession& session);
  // The job must be neither held nor queued. After an error, its id can be used again.
  void finish(const JobPointer& job, ApiResult<JobResult> ended);
  void finish_lost(const OpenRecord& record);

  const Settings& settings_;
  const Runner runner_;
  JobStore& store_;
  SessionRegistry& sessions_;
  Log& log_;
  Metrics& metrics_;
  Quota slots_;
  Quota held_slots_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<Key, JobPointer> open_;
  std::list<JobPointer> held_;
  RunQueue queue_;
  std::vector<OpenRecord> unrecorded_;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<std::uint64_t> running_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace snipgate::worker
