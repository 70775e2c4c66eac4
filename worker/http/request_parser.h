// Parses and validates the body of each route. Pure.
#pragma once

#include <string>
#include <string_view>

#include "worker/job_request.h"

namespace snipgate::worker {

struct ParsedCheck {
  const NamedPolicy* profile = nullptr;
  std::string source;
  CheckRequest request;
};

ApiResult<ParsedCheck> parse_check_request(std::string_view body, const Principal& caller,
                                           const Auth& auth);
ApiResult<JobRequest> parse_run_request(std::string_view body, const Principal& caller,
                                        const Auth& auth);
ApiResult<JobRequest> parse_table_request(std::string_view body, const Principal& caller);
// Returns the text to classify.
ApiResult<std::string> parse_classify_request(std::string_view body);
// For a route that takes no fields.
ApiResult<void> parse_empty_request(std::string_view body);

}  // namespace snipgate::worker
