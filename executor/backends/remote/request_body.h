// A job as the body of POST /v1/run. Pure.
#pragma once

#include <string>
#include <tl/expected.hpp>

#include "executor/backend.h"

namespace snipgate::executor {

// The rules do not travel: the worker takes them from its own policy with the job's digest.
tl::expected<std::string, RunResult> order_text(const Job& job, const std::string& job_id);

}  // namespace snipgate::executor
