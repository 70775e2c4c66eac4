// A job that has not been answered, and the documents that show one.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "worker/jobs/quota.h"
#include "worker/model/job_request.h"
#include "worker/store/job_store.h"

namespace snipgate::worker {

enum class JobState : std::uint8_t { kHeld, kQueued, kRunning };

struct Job {
  Order order;
  Report report;
  Entry entry;
  JobState state = JobState::kQueued;
  Share place;
  Share memory;
  std::stop_source stop;
  double check_ms = 0;
  Clock::time_point admitted = Clock::now();
  // Of a held one.
  std::string approval_id;
  std::int64_t expires_ms = 0;
  // The requests that want its answer, and those that want to hear that it has ended.
  std::vector<Respond> waiting;
  std::vector<Respond> watching;
};

Reply open_job_document(const Job& job, int status);
// The answer is null once it has expired.
Reply ended_job_document(const std::string& job_id, const std::string* answer);
// What an approver decides on.
Reply held_runs_document(const std::list<std::shared_ptr<Job>>& held);

}  // namespace snipgate::worker
