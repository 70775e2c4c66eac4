// The jobs in this worker's memory: it queues them, runs them and records their ends. The response
// is sent only after that.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "snipgate/runner.h"
#include "worker/job_result.h"
#include "worker/jobs/job.h"
#include "worker/jobs/job_log.h"
#include "worker/jobs/run_queue.h"
#include "worker/metrics.h"
#include "worker/quota.h"
#include "worker/store/job_store.h"

namespace snipgate::worker {

// Thread-safe. It never waits for the store while it holds its own lock.
class Scheduler {
 public:
  Scheduler(const Settings& settings, std::size_t callers, Runner runner, Store& store,
            JobStore& jobs, JobLog log);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): only if a constant JSON initializer were malformed.
  ~Scheduler() { stop(); }

  // Held from writing a job or a session to the store until it is in memory too. Under it, one that
  // the store calls ours and the memory lacks is truly lost. Do not end a job while holding it.
  std::unique_lock<std::mutex> lock_admission() { return std::unique_lock(admission_mutex_); }
  ApiResult<QuotaLease> take_slot(const JobRequest& request);
  // For a job that the store has just given to this worker. One that was denied is not queued, and
  // is the caller's to finish. `respond` may be empty.
  void add(const JobPointer& job, const Respond& respond);

  // Each of these four gives false or nothing for a job that is not here.
  bool has(const OpenRecord& record) const;
  bool respond_to_repeat(const JobRequest& request, const Respond& respond);
  std::optional<Response> status(const Principal& caller, const std::string& job_id) const;
  // Responds when the job has ended.
  bool cancel(const Principal& caller, const std::string& job_id, const Respond& respond);
  // `then` is called once they have all ended, from any thread.
  void cancel_cells(const NamedSession& session, std::function<void()> then);

  // Takes a held cell out of anyone else's reach, to `release`, `hold_again` or `finish` it. Null
  // if it is not held here.
  JobPointer take_held(const OpenRecord& record);
  void release(const JobPointer& job, std::int64_t turn);
  void hold_again(const JobPointer& job);
  // The job must be neither held nor queued. After an error, its id can be used again. False if its
  // end could not be recorded.
  bool finish(const JobPointer& job, ApiResult<JobResult> ended);

  // Leaves to the store the held cells that can no longer run here.
  void drop_held_cells();
  // Rejects new jobs from now on.
  void drain();
  // Ends all jobs, and returns when each has had its response.
  void stop();

  // These take no lock.
  bool is_draining() const { return draining_; }
  std::uint64_t open_jobs() const { return slots_.taken() + held_slots_.taken(); }
  std::vector<MetricSample> samples() const;

 private:
  // The caller's name and the job's id.
  using Key = std::pair<std::string, std::string>;

  // These two need the lock to be held.
  JobPointer find(const Key& key) const;
  std::vector<JobPointer> cells_of(const NamedSession& session) const;

  JobPointer next_job(const std::stop_token& stop);
  void run_jobs(const std::stop_token& stop);
  // Nothing if the job is waiting again, for its workspace or for an approver.
  std::optional<ApiResult<JobResult>> take_turn(const JobPointer& job);
  bool hold_cell(const JobPointer& job);
  void end_jobs(const std::vector<JobPointer>& jobs, const ApiResult<JobResult>& unstarted,
                std::unique_lock<std::mutex> lock);
  void remove(const JobPointer& job, const Response& response);

  const Settings& settings_;
  const Runner runner_;
  Store& store_;
  JobStore& jobs_;
  const JobLog log_;
  Quota slots_;
  Quota held_slots_;

  // Before `mutex_`, if both are taken.
  std::mutex admission_mutex_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<Key, JobPointer> open_;
  std::set<JobPointer> held_;
  RunQueue queue_;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<std::uint64_t> running_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace snipgate::worker
