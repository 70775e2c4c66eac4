#include "worker/store/job_lookup.h"

namespace snipgate::worker {
namespace {

UnfinishedJob unfinished_job_of(const Rows& row) {
  UnfinishedJob job{.record = {.id = row.number(0),
                               .caller = row.text(1),
                               .job_id = row.text(2),
                               .route = row.text(3),
                               .profile = row.text(4),
                               .workspace = row.text(5),
                               .received_ms = row.number(6),
                               .charged = row.number(7) != 0,
                               .session = row.text(9),
                               .cell = row.number(10),
                               .approval_id = row.text(11),
                               .expires_ms = row.number(12)},
                    .findings = row.text(14),
                    .owner_id = row.text(15),
                    .needs_state = row.number(13) != 0};
  if (row.number(8) > 0) {
    job.record.time_limit = std::chrono::milliseconds(row.number(8));
  }
  if (row.number(16) != 0) {
    job.owner = {job.owner_id, row.text(17), row.text(18)};
  }
  return job;
}

std::vector<UnfinishedJob> unfinished_jobs(Database& database, const std::string& condition,
                                           std::initializer_list<SqlValue> values) {
  std::vector<UnfinishedJob> all;
  for (Rows rows = database.query(
           "SELECT records.id, caller, job_id, route, profile, workspace, received_ms, "
           "verdict = 'allow' OR session <> '', allowed_ms, session, cell, approval_id, "
           "held_runs.expires_ms, needs_state, "
           "(SELECT findings FROM orders WHERE orders.record = records.id), "
           "owner, workers.id IS NOT NULL, url, public_key FROM records "
           "LEFT JOIN held_runs ON record = records.id LEFT JOIN workers ON workers.id = owner "
           "WHERE finished_ms IS NULL AND " +
               condition,
           values);
       rows.next();) {
    all.push_back(unfinished_job_of(rows));
  }
  return all;
}

std::optional<UnfinishedJob> first_of(std::vector<UnfinishedJob> jobs) {
  return jobs.empty() ? std::nullopt : std::optional(std::move(jobs.front()));
}

}  // namespace

std::optional<StoredJob> find_job(Database& database, const std::string& caller,
                                  const std::string& job_id) {
  // Again if it ends between the two queries.
  while (true) {
    // Stores that were merged can have one id twice, and the one that ran may be the earlier.
    Rows row = database.query(
        "SELECT id, fingerprint, finished_ms, stored_ms, body "
        "FROM records LEFT JOIN answers ON record = id WHERE id = (SELECT id FROM records "
        "WHERE caller = ? AND job_id = ? "
        "ORDER BY fingerprint IS NULL, started_ms IS NULL, id DESC LIMIT 1)",
        {caller, job_id});
    if (!row.next()) {
      return std::nullopt;
    }
    if (row.number(2) != 0) {
      return StoredJob{row.text(1), row.number(3) != 0 ? std::optional(row.text(4)) : std::nullopt};
    }
    if (auto job = first_of(unfinished_jobs(database, "records.id = ?", {row.number(0)}))) {
      return StoredJob{.fingerprint = row.text(1), .unfinished = std::move(job)};
    }
  }
}

bool is_job_id_taken(Database& database, const std::string& caller, const std::string& job_id) {
  return database.number(
             "SELECT 1 FROM records WHERE caller = ? AND job_id = ? AND fingerprint IS NOT NULL",
             {caller, job_id}) != 0;
}

bool has_twin_run(Database& database, const OpenRecord& record) {
  return database.number(
             "SELECT 1 FROM records WHERE caller = ? AND job_id = ? AND id <> ? "
             "AND (started_ms IS NOT NULL OR (finished_ms IS NULL AND approver IS NOT NULL))",
             {record.caller, record.job_id, record.id}) != 0;
}

std::vector<UnfinishedJob> own_and_orphaned_jobs(Database& database, const std::string& worker_id) {
  return unfinished_jobs(
      database, "(owner = ? OR (workers.id IS NULL AND (owner IS NOT NULL OR record IS NULL)))",
      {worker_id});
}

std::optional<UnfinishedJob> find_held_job(Database& database, const std::string& approval_id) {
  return first_of(unfinished_jobs(database, "approval_id = ? AND held_runs.expires_ms > now_ms()",
                                  {approval_id}));
}

std::optional<UnfinishedJob> find_held_cell(Database& database, const std::string& caller,
                                            const std::string& session) {
  // Without the `||`, a planner may read all of the caller's records by their index.
  return first_of(unfinished_jobs(
      database, "record IS NOT NULL AND caller || '' = ? AND session = ?", {caller, session}));
}

std::vector<UnfinishedJob> expired_held_jobs(Database& database) {
  return unfinished_jobs(database, "held_runs.expires_ms <= now_ms()", {});
}

}  // namespace snipgate::worker
