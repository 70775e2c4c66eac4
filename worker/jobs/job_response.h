// Renders a job's result: the response of its route, and the outcome for its record.
#pragma once

#include <string>

#include "worker/job_request.h"
#include "worker/job_result.h"

namespace snipgate::worker {

struct RenderedResult {
  std::string response;
  Json outcome;
};

RenderedResult render_result(const JobResult& result, std::string_view route,
                             const std::string& job_id);

// The response of POST /run-data. The table is the only text in it that the snippet chose.
Json table_response(const JobResult& result);

}  // namespace snipgate::worker
