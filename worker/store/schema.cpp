#include "worker/store/schema.h"

#include <fmt/format.h>

namespace snipgate::worker {

std::int64_t readable_version(Database& database) {
  const std::int64_t version = database.schema_version();
  if (version > kSchemaVersion) {
    throw StoreError(
        fmt::format("a newer snipgate wrote it, in version {}; this one reads up to {}", version,
                    kSchemaVersion));
  }
  return version;
}

void upgrade_schema(Database& database) {
  if (readable_version(database) < kSchemaVersion) {
    Transaction transaction(database, WholeStore());
    database.migrate_from(readable_version(database));
    transaction.commit();
  }
}

}  // namespace snipgate::worker
