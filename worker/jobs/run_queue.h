// Decides which queued job runs next.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "worker/jobs/job.h"

namespace snipgate::worker {

// Callers take turns. A run cannot be preempted, so a caller at its limit waits even while slots
// are free. A workspace or a session runs one job at a time, in order of arrival. Not thread-safe.
class RunQueue {
 public:
  // How often a job asks whether another worker still has its workspace.
  static constexpr std::chrono::milliseconds kRetryInterval{25};

  explicit RunQueue(std::int64_t runs_per_caller) : runs_per_caller_(runs_per_caller) {}

  void add(const JobPointer& job);
  // False if it was not queued.
  bool remove(const JobPointer& job);
  bool empty() const { return queued_.empty(); }
  bool has_postponed() const { return !postponed_.empty(); }

  // Null if no job may run now.
  JobPointer begin_turn();
  // Instead of `end_turn`, for a job that must let another worker's go first.
  void postpone(const JobPointer& job);
  // It does nothing for a job whose turn has not begun.
  void end_turn(const Job& job);

 private:
  struct CallerState {
    std::int64_t running = 0;
    std::uint64_t last_turn = 0;
  };

  bool may_run(const Job& job, Clock::time_point now);
  void leave_workspace(const Job& job);

  std::int64_t runs_per_caller_;
  std::list<JobPointer> queued_;
  std::set<const Job*> postponed_;
  std::set<const Job*> running_;
  // The turns that the store has given to this worker's jobs, in each workspace.
  std::map<std::pair<const Principal*, std::string>, std::set<std::int64_t>> workspace_turns_;
  std::map<const Principal*, CallerState> callers_;
  std::uint64_t turn_ = 0;
};

}  // namespace snipgate::worker
