// The tables in SQLite. A released step never changes, so its names stay: `orders` holds each job's
// request, with the input list in `supplies`, and `answers` holds its response.
#include <array>

#include "worker/store/schema.h"

namespace snipgate::worker {

std::span<const SchemaStep> sqlite_schema() {
  static constexpr auto kSteps = std::to_array<SchemaStep>({{1, R"(
CREATE TABLE records (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  caller TEXT NOT NULL,
  job_id TEXT NOT NULL,
  -- Null once the job's id is free again, because it never started.
  fingerprint TEXT,
  route TEXT NOT NULL,
  workspace TEXT NOT NULL,
  profile TEXT NOT NULL,
  policy_digest TEXT NOT NULL,
  verdict TEXT NOT NULL,
  received_ms INTEGER NOT NULL,
  started_ms INTEGER,
  finished_ms INTEGER,
  -- The time that the run was given.
  allowed_ms INTEGER,
  approver TEXT,
  status TEXT,
  error_type TEXT,
  outcome TEXT
);
CREATE INDEX jobs ON records (caller, job_id);
CREATE INDEX unfinished ON records (id) WHERE finished_ms IS NULL;

-- Apart, because they are large and never change.
CREATE TABLE orders (
  record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
  source_bytes INTEGER NOT NULL,
  source_sha256 TEXT NOT NULL,
  source TEXT NOT NULL,
  supplies TEXT NOT NULL,
  findings TEXT NOT NULL
);

CREATE TABLE answers (
  record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
  caller TEXT NOT NULL,
  stored_ms INTEGER NOT NULL,
  body BLOB NOT NULL
);
CREATE INDEX answers_of_callers ON answers (caller);

CREATE TABLE budgets (
  caller TEXT PRIMARY KEY,
  -- When the caller will have its whole minute of requests again.
  rested_us INTEGER NOT NULL DEFAULT 0,
  day INTEGER NOT NULL DEFAULT 0,
  runs INTEGER NOT NULL DEFAULT 0,
  recorded_bytes INTEGER NOT NULL DEFAULT 0,
  answer_bytes INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TRIGGER answer_stored AFTER INSERT ON answers BEGIN
  UPDATE budgets SET answer_bytes = answer_bytes + length(new.body) WHERE caller = new.caller;
END;
CREATE TRIGGER answer_dropped BEFORE DELETE ON answers BEGIN
  UPDATE budgets SET answer_bytes = answer_bytes - length(old.body) WHERE caller = old.caller;
END;

CREATE TABLE workspaces (
  id INTEGER PRIMARY KEY,
  caller TEXT NOT NULL,
  name TEXT NOT NULL,
  runs INTEGER NOT NULL DEFAULT 0,
  used_ms INTEGER NOT NULL DEFAULT 0,
  -- Its jobs that have not ended. While there are any, it stays.
  open_jobs INTEGER NOT NULL DEFAULT 0,
  expires_ms INTEGER NOT NULL,
  UNIQUE (caller, name)
);

CREATE TABLE files (
  workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
  name TEXT NOT NULL,
  sha256 TEXT NOT NULL,
  content BLOB NOT NULL,
  UNIQUE (workspace, name)
);
)"},
                                                            {2, R"(
ALTER TABLE records ADD COLUMN session TEXT NOT NULL DEFAULT '';
-- Null until the cell has had its turn.
ALTER TABLE records ADD COLUMN cell INTEGER;

-- The last cell of each session that its caller has not deleted. If the worker has no such session
-- open, its state was lost.
CREATE TABLE sessions (
  record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
  caller TEXT NOT NULL,
  name TEXT NOT NULL,
  memory_bytes INTEGER,
  seed INTEGER,
  keeps_files INTEGER NOT NULL,
  UNIQUE (caller, name)
);
)"},
                                                            {3, R"(
-- Those that have a lease. A worker without a row is gone.
CREATE TABLE workers (
  id TEXT PRIMARY KEY,
  url TEXT NOT NULL,
  public_key TEXT NOT NULL,
  expires_ms INTEGER NOT NULL
);

-- The worker that has the job in its memory. A held run needs none.
ALTER TABLE records ADD COLUMN owner TEXT;

-- After an import, the ids are not in the order of time.
CREATE INDEX records_by_age ON records (finished_ms) WHERE finished_ms IS NOT NULL;
CREATE INDEX answers_by_age ON answers (stored_ms);

-- The name that an import has given to the workspace of its last cell, if it had to change that.
ALTER TABLE sessions ADD COLUMN renamed_workspace TEXT;

-- The jobs that wait for a workspace, on any worker. The first of each may run.
CREATE TABLE turns (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  workspace INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE
);
CREATE INDEX turns_of_workspaces ON turns (workspace, id);
ALTER TABLE records ADD COLUMN turn INTEGER;

CREATE TABLE held_runs (
  record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
  approval_id TEXT NOT NULL UNIQUE,
  expires_ms INTEGER NOT NULL,
  -- Whether it is a cell after the first, which cannot run without its worker.
  needs_state INTEGER NOT NULL,
  -- What an approver sees, in JSON.
  shown TEXT NOT NULL,
  -- The whole request, in CBOR.
  request BLOB NOT NULL
);

CREATE TABLE open_sessions (
  caller TEXT NOT NULL,
  name TEXT NOT NULL,
  owner TEXT NOT NULL REFERENCES workers ON DELETE CASCADE,
  -- The one that keeps its files. If the caller has named none, it is `/` and the session's name.
  workspace TEXT NOT NULL,
  has_started INTEGER NOT NULL DEFAULT 0,
  -- As of its last cell, in JSON.
  description TEXT NOT NULL,
  PRIMARY KEY (caller, name)
);
)"}});
  return kSteps;
}

}  // namespace snipgate::worker
