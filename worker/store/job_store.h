// Stores jobs' records and responses, budgets and workspaces in SQLite. Each step of a job is one
// transaction, so a crash leaves them consistent.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "worker/config/settings.h"
#include "worker/job_request.h"
#include "worker/job_result.h"
#include "worker/store/database.h"

namespace snipgate::worker {

// The record of a job that has not ended.
struct OpenRecord {
  std::int64_t id = 0;
  std::string caller;
  std::string job_id;
  std::string route;
  std::string workspace;
  std::int64_t received_ms = 0;
  // Whether it has been counted as a run. A denied snippet is not.
  bool charged = false;
  // The wall time that it was given. Unset until it has started.
  std::optional<std::chrono::milliseconds> time_limit;
  // Null for a job of an earlier process.
  const Budget* budget = nullptr;
  // For a run that needs approval: the workspace's files at the time when it was held.
  std::optional<Json> files_to_approve;
  // Empty unless it is a cell.
  std::string session;
  // Its number in the session. Zero until it has had its turn.
  std::int64_t cell = 0;
};

// What is known of a session after its state has gone.
struct StoredSession {
  SessionSettings settings;
  std::int64_t cells = 0;
};

struct StoredJob {
  // Empty if the job never started, so that its id can be used again.
  std::string fingerprint;
  bool finished = false;
  // The body of its response. Unset once that has expired.
  std::optional<std::string> response;
};

// Safe to use from several threads. Throws StoreError.
class JobStore {
 public:
  JobStore(const std::string& path, const Settings& settings);

  std::optional<StoredJob> find_job(const Principal& caller, const std::string& job_id);
  // Opens the record and spends the budgets, or does neither. A cell has no report yet.
  ApiResult<OpenRecord> admit(const JobRequest& request, const Report& report);
  // Records a cell's check. One that was denied has not started, whatever `start` has recorded.
  void record_check(OpenRecord& record, const JobRequest& request, bool is_allowed,
                    const std::vector<Finding>& findings);
  void record_approver(const OpenRecord& record, const std::string& approver);
  // Whether the kept files that the run would find now are those that its approver was shown.
  bool has_approved_files(const OpenRecord& record, const JobRequest& request);
  // Sets the record's `time_limit` to `wanted`, or to the time that its workspace has left.
  // `files`, unless null, replace those of the workspace. A cell gets the number `cell`.
  ApiResult<void> start(OpenRecord& record, const JobRequest& request,
                        std::chrono::milliseconds wanted, const std::vector<SuppliedFile>* files,
                        std::int64_t cell = 0);
  // Closes the record, and stores the response and any kept files. Without `keeps_id`, the job's id
  // can be used again.
  void finish(const OpenRecord& record, const RunResult& result, const Json& outcome,
              const std::string& response, bool keeps_id);
  std::vector<OpenRecord> unfinished();

  // The files in the job's workspace.
  std::vector<SuppliedFile> files(const OpenRecord& record);
  Json workspaces(const Principal& caller);
  ApiResult<Json> workspace(const Principal& caller, const std::string& name, bool remove);
  // Nothing if the caller has no such workspace, and an error if that has no such file.
  std::optional<ApiResult<std::string>> workspace_file(const Principal& caller,
                                                       const std::string& name,
                                                       const std::string& path);

  // Nothing if the name has had no cell since `forget_session`.
  std::optional<StoredSession> find_session(const Principal& caller, const std::string& name);
  void forget_session(const Principal& caller, const std::string& name);

  // Deletes a batch of expired rows, and checkpoints the write-ahead log. For one thread only.
  void clean_up();
  // Syncs all commits to disk, without waiting for a lock or a reader. For one thread only.
  void flush();
  // True from an error until `clean_up` or `flush` has written successfully. Takes no lock.
  bool is_failing() const { return database_.has_failed() || flush_failed_; }

 private:
  void record_kept_files(const OpenRecord& record, const JobRequest& request, const Json& kept);
  void record_cell(const OpenRecord& record, const SessionSettings& settings, std::int64_t cell);
  void store_response(const OpenRecord& record, const std::string& response);

  const Settings& settings_;
  std::mutex mutex_;
  // The only connection. Before SQLite 3.51.3, a checkpoint on one connection can lose what another
  // commits at that moment: https://sqlite.org/wal.html#walresetbug
  Database database_;
  Clock::time_point next_checkpoint_;
  Descriptor write_ahead_log_;
  // Unset at first: a worker that was killed may have left commits that are not on the disk.
  std::optional<int> flushed_changes_;
  std::atomic<bool> flush_failed_ = false;
};

}  // namespace snipgate::worker
