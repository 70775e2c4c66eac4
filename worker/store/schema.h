// The version of the store's tables. A version means the same tables in both databases. See
// docs/reference/store.md#versions.
#pragma once

#include <cstdint>
#include <span>

#include "worker/store/database.h"

namespace snipgate::worker {

inline constexpr std::int64_t kSchemaVersion = 3;
// "snpg". It marks our SQLite files, and our advisory locks in PostgreSQL.
inline constexpr std::int64_t kApplicationId = 0x736e7067;

// Leads from the step before it to `version`.
struct SchemaStep {
  std::int64_t version;
  const char* sql;
};

std::span<const SchemaStep> sqlite_schema();
std::span<const SchemaStep> postgres_schema();

// Zero if the database is empty. Throws if another program or a newer release wrote it.
std::int64_t readable_version(Database& database);
// Brings a store up to this release's version, in one transaction. Of workers that start together,
// one does it and the others wait.
void upgrade_schema(Database& database);

}  // namespace snipgate::worker
