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
  explicit RunQueue(std::int64_t runs_per_caller) : runs_per_caller_(runs_per_caller) {}

  void add(const JobPointer& job) { queued_.push_back(job); }
  // False if it was not queued.
  bool remove(const JobPointer& job) { return queued_.remove(job) > 0; }
  std::list<JobPointer> remove_all() { return std::exchange(queued_, {}); }
  bool empty() const { return queued_.empty(); }

  // Null if no job may run now.
  JobPointer begin_turn();
  void end_turn(const Job& job);

 private:
  struct CallerState {
    std::int64_t running = 0;
    std::uint64_t last_turn = 0;
  };

  std::int64_t runs_per_caller_;
  std::list<JobPointer> queued_;
  std::set<std::pair<const Principal*, std::string>> busy_workspaces_;
  std::map<const Principal*, CallerState> callers_;
  std::uint64_t turn_ = 0;
};

}  // namespace snipgate::worker
