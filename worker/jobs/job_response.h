// Renders a job's result: the response of its route, and the outcome for its record.
#pragma once

#include <string>

#include "worker/job_request.h"
#include "worker/job_result.h"
#include "worker/store/open_record.h"

namespace snipgate::worker {

struct RenderedResult {
  std::string response;
  Json outcome;
};

RenderedResult render_result(const JobResult& result, const OpenRecord& record);
// Adds `session` and `cell`, each of which may be null.
Json with_cell(Json fields, const std::string& session, std::int64_t cell);

// The response of POST /run-data. The table is the only text in it that the snippet chose.
Json table_response(const JobResult& result);

}  // namespace snipgate::worker
