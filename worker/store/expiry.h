// Deletes what the store has kept for long enough.
#pragma once

#include "worker/config/settings.h"
#include "worker/store/store.h"

namespace snipgate::worker {

// A batch of workspaces, answers and records. Any number of workers may do this at once.
void delete_expired_rows(Store& store, const Settings& settings);

}  // namespace snipgate::worker
