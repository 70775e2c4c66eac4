// Writes the steps of a job, from its admission to its start. Each is one transaction, so a crash
// leaves records, budgets and workspaces consistent. job_closing.h has the last step.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "worker/job_request.h"
#include "worker/store/held_runs.h"
#include "worker/store/open_record.h"
#include "worker/store/sessions.h"
#include "worker/store/store.h"

namespace snipgate::worker {

struct NewJob {
  const JobRequest& request;
  // A cell has none yet.
  const Report& report;
  std::stop_token term;
  std::optional<SessionOpening> opening;
  // For a run that is held at once. No worker owns it then.
  std::optional<RunToHold> to_hold;
};

// Safe to use from several threads. Throws StoreError, also for a job whose lease is lost.
class JobStore {
 public:
  JobStore(Store& store, const Settings& settings, std::size_t callers)
      : store_(store), settings_(settings), has_several_callers_(callers > 1) {}

  // Opens the record and spends the budgets, or does neither. It gives nothing if another worker
  // has just taken the job's id or its session.
  ApiResult<std::optional<OpenRecord>> admit(const NewJob& job);
  // Records a cell's check. One that was denied has not started, whatever `start` has recorded.
  void record_check(OpenRecord& record, const JobRequest& request, bool is_allowed,
                    const std::vector<Finding>& findings);
  void hold_cell(OpenRecord& record, const RunToHold& run);
  // Makes a held job this worker's, and gives its turn. It gives nothing if the job is no longer
  // held. After an error it still is.
  ApiResult<std::optional<std::int64_t>> release(const OpenRecord& record,
                                                 const JobRequest& request,
                                                 const std::string& approver,
                                                 const std::optional<SessionOpening>& opening = {});
  // Whether the kept files that the run would find now are those that its approver was shown.
  bool has_approved_files(const OpenRecord& record, const JobRequest& request);

  // False while earlier jobs have its workspace. Fails if a session has taken that meanwhile.
  ApiResult<bool> has_turn_come(const OpenRecord& record, const JobRequest& request);
  // Sets the record's `time_limit` to `wanted`, or to the time that its workspace has left.
  // `files`, unless null, replace those of the workspace. A cell gets the number `cell`.
  ApiResult<void> start(OpenRecord& record, const JobRequest& request,
                        std::chrono::milliseconds wanted, const std::vector<SuppliedFile>* files,
                        std::int64_t cell = 0);
  // The files in the job's workspace.
  std::vector<SuppliedFile> files(const OpenRecord& record);
  bool has_files(const OpenRecord& record);

 private:
  // Gives false for what `admit` gives nothing.
  ApiResult<bool> make_room(Database& database, const NewJob& job, OpenRecord& record,
                            std::int64_t bytes);
  ApiResult<void> open_held_session(Database& database, const JobRequest& request,
                                    const SessionOpening& opening);

  Store& store_;
  const Settings& settings_;
  const bool has_several_callers_;
};

}  // namespace snipgate::worker
