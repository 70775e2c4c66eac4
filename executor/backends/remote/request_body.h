// Writes a job as the body of POST /v1/run. Pure.
#pragma once

#include <cstdint>
#include <string>
#include <tl/expected.hpp>

#include "executor/backend.h"

namespace snipgate::executor {

// Where a cell belongs. A worker that expects another number runs nothing.
struct CellPlace {
  std::string session;
  std::uint64_t number = 1;
};

// The rules are not sent: the worker takes them from its own policy that has the job's digest.
tl::expected<std::string, RunResult> run_request_body(const Job& job, const std::string& job_id,
                                                      const CellPlace* cell = nullptr);

}  // namespace snipgate::executor
