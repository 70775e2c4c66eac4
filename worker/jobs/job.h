// A job that this worker has in its memory: it has been admitted, and has not ended.
#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "worker/job_request.h"
#include "worker/jobs/named_session.h"
#include "worker/quota.h"
#include "worker/store/open_record.h"

namespace snipgate::worker {

enum class JobState : std::uint8_t { kHeld, kQueued, kRunning };

struct Job {
  JobRequest request;
  // Empty for a cell, which is checked at its turn, unless it is held for approval.
  Report report;
  OpenRecord record;
  JobState state = JobState::kQueued;
  QuotaLease slot;
  QuotaLease memory;
  // Whether it has been cancelled, or the worker is stopping. `stop` follows.
  bool is_ending = false;
  std::stop_source stop;
  double check_ms = 0;
  Clock::time_point admitted = Clock::now();
  // Another worker has its workspace, so it does not ask again before this.
  Clock::time_point not_before;
  // The run requests that wait for its result, and the cancel requests that wait for its end.
  std::vector<Respond> waiting;
  std::vector<Respond> cancelling;
  // Null unless it is a cell.
  std::shared_ptr<NamedSession> session;
};

using JobPointer = std::shared_ptr<Job>;

}  // namespace snipgate::worker
