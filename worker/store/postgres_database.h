// The store in PostgreSQL, in the schema `snipgate`.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "worker/store/database.h"
#include "worker/store/postgres_url.h"

namespace snipgate::worker {

// `worker_id` names the connection in the server's list; it is empty for a command. The connection
// gives up on a server that is silent for `patience`. In turn, the server ends a transaction that
// is left idle for half of that, so that a paused worker cannot keep a lock. Zero waits for ever.
std::unique_ptr<Database> connect_to_postgres(const PostgresUrl& url,
                                              const std::string& worker_id = "",
                                              std::chrono::milliseconds patience = {});

// Ends that worker's connections, and so its transactions, if they are this role's.
void disconnect_worker(Database& database, const std::string& worker_id);

}  // namespace snipgate::worker
