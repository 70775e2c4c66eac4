// A caller's rate limit and daily budgets. Call these with the caller locked.
#pragma once

#include <cstdint>
#include <string>

#include "worker/api_error.h"
#include "worker/config/auth.h"
#include "worker/store/database.h"

namespace snipgate::worker {

// Charges a request that adds `bytes` to the records, and gives the database's time. `is_run` is
// false for a denied snippet.
ApiResult<std::int64_t> spend_request(Database& database, const Principal& caller,
                                      std::int64_t bytes, bool is_run);
// Charges bytes that are added to a record after its request was admitted.
void spend_record_bytes(Database& database, const std::string& caller, std::int64_t bytes);
void refund_run(Database& database, const std::string& caller, std::int64_t spent_at);

}  // namespace snipgate::worker
