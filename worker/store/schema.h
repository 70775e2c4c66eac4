// The store's tables, and their version. See docs/reference/worker.md#records.
#pragma once

#include "worker/store/database.h"

namespace snipgate::worker {

// False if the database is empty. Throws if another program or a newer release wrote it.
bool has_schema(Database& database);
// Brings a store up to this release's version, in one transaction.
void upgrade_schema(Database& database);

}  // namespace snipgate::worker
