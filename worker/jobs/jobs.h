// The life of a job: admitted, perhaps held, queued, run, recorded, and only then answered.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "snipgate/runner.h"
#include "worker/jobs/job.h"
#include "worker/jobs/log.h"
#include "worker/jobs/metrics.h"
#include "worker/jobs/quota.h"
#include "worker/model/job_request.h"
#include "worker/store/job_store.h"

namespace snipgate::worker {

// Safe to use from several threads. What uses the store can throw StoreError, and has then not
// called its `respond`.
class Jobs {
 public:
  // Closes the records that an earlier process left open.
  Jobs(const Settings& settings, std::size_t callers, Runner runner, Ledger& ledger, Log& log,
       Metrics& metrics);
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): only if a constant JSON initializer were malformed.
  ~Jobs() { stop(); }

  // `memory` is given back when the job has ended.
  void submit(Order order, Share memory, const Respond& respond);
  Reply status(const Principal& caller, const std::string& job_id);
  // Responds when the job has ended.
  void cancel(const Principal& caller, const std::string& job_id, const Respond& respond);

  Reply held_runs() const;
  Reply decide(const Principal& approver, const std::string& approval_id, bool releases);

  // Ends held runs that have waited too long, and closes records that the store had refused.
  void tidy();
  // Takes no new job, and gives the held ones back.
  void drain();
  // Ends all jobs, and returns when each has been answered.
  void stop();

  // These wait for no lock.
  bool is_draining() const { return draining_; }
  std::uint64_t open_jobs() const { return places_.taken() + held_places_.taken(); }
  std::vector<Reading> readings() const;

 private:
  using JobPointer = std::shared_ptr<Job>;
  using Key = std::pair<const Principal*, std::string>;
  struct CallerState {
    std::int64_t running = 0;
    std::uint64_t last_turn = 0;
  };

  // With the lock held.
  std::optional<Reply> repeat(const Order& order, const Respond& respond);
  Granted<JobPointer> admit(Order order, Report report);
  JobPointer take_next();

  std::vector<JobPointer> take_held(std::int64_t expiring_by);
  void work(const std::stop_token& stop);
  // For a job that is in no list. A refusal frees its id.
  void close(const JobPointer& job, Granted<Ending> ending);
  void close_lost(const Entry& entry);

  const Settings& settings_;
  const Runner runner_;
  Ledger& ledger_;
  Log& log_;
  Metrics& metrics_;
  Shares places_;
  Shares held_places_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<Key, JobPointer> open_;
  std::list<JobPointer> held_;
  std::list<JobPointer> queue_;
  std::set<Key> busy_workspaces_;
  std::map<const Principal*, CallerState> callers_;
  std::uint64_t turn_ = 0;
  std::vector<Entry> unrecorded_;
  std::atomic<bool> draining_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<std::uint64_t> running_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace snipgate::worker
