#include "worker/store/job_closing.h"

#include <algorithm>
#include <cmath>

#include "api/render/json.h"
#include "snipgate/render.h"
#include "worker/store/budgets.h"
#include "worker/store/held_runs.h"
#include "worker/store/sessions.h"
#include "worker/store/workspaces.h"

namespace snipgate::worker {
namespace {

// What the workspace is charged. A run without timings, such as one lost in a crash, is charged its
// whole time limit.
std::optional<std::chrono::milliseconds> time_used(const OpenRecord& record,
                                                   const RunResult& result) {
  if (!record.session.empty()) {
    return std::chrono::milliseconds(0);
  }
  if (!record.time_limit || result.timings.total_ms == 0) {
    return record.time_limit;
  }
  return std::chrono::milliseconds(std::lround(std::ceil(result.timings.run_ms)));
}

// A workspace outlasts the session that has its files, which would not send them again. A session's
// own lasts for as long as the session would have.
std::chrono::seconds workspace_lifetime(const OpenRecord& record) {
  constexpr std::int64_t kMarginSeconds = 60;
  const Budget& budget = *record.budget;
  return std::chrono::seconds(
      record.workspace.empty()
          ? budget.session_idle_seconds
          : std::max(budget.workspace_idle_seconds,
                     record.session.empty() ? 0 : budget.session_idle_seconds + kMarginSeconds));
}

void store_response(Database& database, const OpenRecord& record, const std::string& response) {
  if (response.size() > kMaxValueBytes) {
    return;
  }
  if (record.budget != nullptr) {
    const std::int64_t room = (record.budget->answers_mib << 20U) - std::ssize(response);
    while (database.number("SELECT answer_bytes FROM budgets WHERE caller = ?", {record.caller}) >
               std::max<std::int64_t>(room, 0) &&
           database.number("DELETE FROM answers WHERE record = "
                           "(SELECT min(record) FROM answers WHERE caller = ?) RETURNING 1",
                           {record.caller}) != 0) {
    }
  }
  database.run("INSERT INTO answers VALUES (?, ?, now_ms(), ?)",
               {record.id, record.caller, Blob{response}});
}

// Marks the record as ended if it meets the condition, in which ?9 and ?10 are the two `values`.
// Gives its turn.
std::optional<std::int64_t> end_record(Database& database, const OpenRecord& record,
                                       const Ending& ending, const SqlValue& new_owner,
                                       const std::string& condition,
                                       const std::pair<SqlValue, SqlValue>& values) {
  const RunResult& result = ending.result;
  Rows row = database.query(
      "UPDATE records SET finished_ms = now_ms(), status = ?2, error_type = ?3, outcome = ?4, "
      "fingerprint = CASE WHEN ?5 = 1 THEN fingerprint END, "
      "started_ms = CASE WHEN ?6 = 1 THEN started_ms END, approver = coalesce(?7, approver), "
      "owner = ?8 WHERE id = ?1 AND finished_ms IS NULL AND " +
          condition + " RETURNING turn",
      {record.id, status_name(result.status),
       result.error ? SqlValue(result.error->type) : SqlValue(), serialise(ending.outcome),
       ending.keeps_id ? 1 : 0, record.time_limit ? 1 : 0,
       record.ended_by.empty() ? SqlValue() : record.ended_by, new_owner, values.first,
       values.second});
  return row.next() ? std::optional(row.number(0)) : std::nullopt;
}

void settle(Database& database, const OpenRecord& record, const Ending& ending, std::int64_t turn,
            const std::optional<HashedFiles>& kept) {
  store_response(database, record, ending.response);
  // Notices can name the snippet's files, so the caller controls their size and is charged for it.
  for (const std::string& notice : ending.result.notices) {
    spend_record_bytes(database, record.caller, std::ssize(notice));
  }
  if (record.charged && !record.time_limit) {
    refund_run(database, record.caller, record.received_ms);
  }
  if (turn != 0) {
    StoredWorkspace::end_turn(database, turn);
  }
  const std::string& name = record.workspace.empty() ? record.files_in : record.workspace;
  if (!record.charged || name.empty()) {
    return;
  }
  const StoredWorkspace workspace = StoredWorkspace::of_job(database, record.caller, name);
  if (kept) {
    workspace.replace_files(*kept);
  }
  if (record.budget != nullptr) {
    workspace.keep_for(workspace_lifetime(record));
  }
  if (!record.workspace.empty()) {
    workspace.close_job(time_used(record, ending.result));
  }
}

}  // namespace

void close_own_job(Store& store, const OpenRecord& record, const Ending& ending,
                   const std::string& session_description) {
  const auto& files = ending.result.kept_files;
  const auto kept = files ? std::optional(HashedFiles(*files)) : std::nullopt;
  const std::string& worker_id = store.worker_id();
  store.persist(record.term, [&](Database& database) {
    Transaction transaction(database, record.caller);
    const auto turn = end_record(database, record, ending, worker_id,
                                 "owner = ?9 AND EXISTS (SELECT 1 FROM workers WHERE id = ?10)",
                                 {worker_id, worker_id});
    if (turn) {
      settle(database, record, ending, *turn, kept);
      if (!record.approval_id.empty()) {
        remove_held_run(database, record.id);
      }
      if (!record.session.empty()) {
        describe_session(database, record, session_description);
      }
      transaction.commit();
      return;
    }
    // If it has ended and is still ours, an earlier commit of this step went unanswered.
    if (database.number(
            "SELECT 1 FROM records WHERE id = ? AND owner = ? AND finished_ms IS NOT NULL",
            {record.id, worker_id}) == 0) {
      throw LeaseLost();
    }
  });
}

bool close_stored_job(Store& store, const UnfinishedJob& job, const Ending& ending) {
  const OpenRecord& record = job.record;
  const Connection database = store.connect();
  Transaction transaction(*database, record.caller);
  // A job that has started since it was read must not be closed as one that has not.
  const auto turn = end_record(*database, record, ending, nullptr,
                               "coalesce(owner, '') = ?9 AND coalesce(allowed_ms, 0) = ?10",
                               {job.owner_id, record.time_limit ? record.time_limit->count() : 0});
  if (turn) {
    // It may have been held since it was read.
    remove_held_run(*database, record.id);
    settle(*database, record, ending, *turn, std::nullopt);
    transaction.commit();
  }
  return turn.has_value();
}

void leave_held_in_store(Store& store, const UnfinishedJob& job) {
  const Connection database = store.connect();
  Transaction transaction(*database, job.record.caller);
  database->run(
      "UPDATE records SET owner = NULL WHERE id = ?1 AND owner = ?2 "
      "AND EXISTS (SELECT 1 FROM held_runs WHERE record = ?1)",
      {job.record.id, job.owner_id});
  transaction.commit();
}

}  // namespace snipgate::worker
