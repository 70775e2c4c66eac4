// One job's turn: its workspace's files, its start in the ledger, and the run.
#pragma once

#include <stop_token>

#include "snipgate/runner.h"
#include "worker/model/answers.h"
#include "worker/model/job_request.h"
#include "worker/store/job_store.h"

namespace snipgate::worker {

// Takes the order's inputs and files. After a refusal, nothing has started.
Granted<Ending> execute(Order& order, const ApprovedSnippet& snippet, Entry& entry, Ledger& ledger,
                        const Runner& runner, const std::stop_token& stop);

}  // namespace snipgate::worker
