// Joins the files that were kept with those that a job brings or leaves, within the quotas.
#pragma once

#include <vector>

#include "snipgate/run.h"
#include "worker/api_error.h"
#include "worker/config/auth.h"

namespace snipgate::worker {

using Files = std::vector<SuppliedFile>;

KeepQuota keep_quota(const Budget& budget);

ApiResult<Files> with_uploads(Files kept, Files uploads, const Budget& budget,
                              const Policy& policy);

// Under a policy that writes and does not read, the snippet got none of the workspace's files, so
// they are merged with its own afterwards.
void merge_stored_files(Files stored, const Budget& budget, RunResult& run);

}  // namespace snipgate::worker
