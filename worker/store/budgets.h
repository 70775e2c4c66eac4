// A caller's rate and what it may use in a day. Each of these is part of a transaction.
#pragma once

#include <cstdint>
#include <string>

#include "worker/model/auth.h"
#include "worker/model/reply.h"
#include "worker/store/database.h"

namespace snipgate::worker {

// For a request that adds `bytes` to the records. It counts as a run only if its snippet is
// allowed.
Granted<void> spend_request(Database& database, const Principal& caller, std::int64_t bytes,
                            bool is_run, std::int64_t now);
// For what a record gains once its request has been taken.
void spend_record_bytes(Database& database, const std::string& caller, std::int64_t bytes);
void refund_run(Database& database, const std::string& caller, std::int64_t spent_at);

}  // namespace snipgate::worker
