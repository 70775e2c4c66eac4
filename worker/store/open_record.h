// The record of a job that has not ended.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>

#include "worker/config/settings.h"
#include "worker/response.h"

namespace snipgate::worker {

struct OpenRecord {
  std::int64_t id = 0;
  std::string caller;
  std::string job_id;
  std::string route;
  std::string profile;
  std::string workspace;
  std::int64_t received_ms = 0;
  // Whether it has been counted as a run. A denied snippet is not.
  bool charged = false;
  // The wall time that it was given. Unset until it has started.
  std::optional<std::chrono::milliseconds> time_limit;
  // Null if this worker has no such caller.
  const Budget* budget = nullptr;
  // Of this worker's lease.
  std::stop_token term;
  // Its place among the jobs that wait for its workspace. Zero if it has none.
  std::int64_t turn = 0;

  // Empty unless it is a cell.
  std::string session;
  // Its number in the session. Zero until it has had its turn.
  std::int64_t cell = 0;
  // The workspace that keeps its files: the one that it names, its session's own, or none.
  std::string files_in;
  // Whether it is a cell that starts its session's interpreter, and so reads what was kept.
  bool starts_session = false;

  // These are for a run that needs approval.
  std::string approval_id;
  std::int64_t expires_ms = 0;
  // The workspace's files at the time when it was held.
  std::optional<Json> files_to_approve;
  // The approver whose decision ends it without a run.
  std::string ended_by;
};

}  // namespace snipgate::worker
