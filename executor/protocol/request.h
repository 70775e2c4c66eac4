// Encodes a job for the child, where harness/request.py reads it.
#pragma once

#include "executor/job.h"
#include "executor/protocol/send_queue.h"

namespace snipgate::executor {

// Adds a kRun frame, whose fields are the source, the settings as JSON, each input's content, and
// each file's. The queue borrows from `job`.
void queue_request(const Job& job, const GuardRules& guard, SendQueue& queue);

}  // namespace snipgate::executor
