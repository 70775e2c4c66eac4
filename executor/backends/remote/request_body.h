// Writes a job as the body of POST /v1/run. Pure.
#pragma once

#include <string>
#include <tl/expected.hpp>

#include "executor/backend.h"

namespace snipgate::executor {

// The rules are not sent: the worker takes them from its own policy that has the job's digest.
tl::expected<std::string, RunResult> run_request_body(const Job& job, const std::string& job_id);

}  // namespace snipgate::executor
