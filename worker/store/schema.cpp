#include "worker/store/schema.h"

#include <fmt/format.h>

#include <array>

namespace snipgate::worker {
namespace {

// "snpg"
constexpr std::int64_t kApplicationId = 0x736e7067;

// Each step migrates from one version to the next. A released step never changes, so its names
// stay: `orders` holds each job's request, with the input list in `supplies`, and `answers` holds
// its response.
constexpr std::array kSchemaSteps = {R"(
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
)",
                                     R"(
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
)"};

}  // namespace

bool has_schema(Database& database) {
  if (database.number("SELECT count(*) FROM sqlite_master") == 0) {
    return false;
  }
  if (database.number("PRAGMA application_id") != kApplicationId) {
    throw StoreError("it is another program's database");
  }
  if (const std::int64_t version = database.number("PRAGMA user_version");
      version > std::ssize(kSchemaSteps)) {
    throw StoreError(
        fmt::format("a newer snipgate wrote it, in version {}; this one reads up to {}", version,
                    kSchemaSteps.size()));
  }
  return true;
}

void upgrade_schema(Database& database) {
  Transaction transaction(database);
  const std::int64_t found = has_schema(database) ? database.number("PRAGMA user_version") : 0;
  for (std::int64_t version = found; version < std::ssize(kSchemaSteps); ++version) {
    database.script(kSchemaSteps.at(version));
    database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                kApplicationId, version + 1)
                        .c_str());
  }
  transaction.commit();
}

}  // namespace snipgate::worker
