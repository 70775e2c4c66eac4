// Parses and validates the body of each route. Pure.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "snipgate/tool.h"
#include "worker/job_request.h"

namespace snipgate::worker {

struct ParsedCheck {
  const NamedPolicy* profile = nullptr;
  std::string source;
  CheckRequest request;
  // At most one of these two is set. Either makes the source a cell.
  std::string session;
  std::optional<std::vector<std::string>> history;
};

struct ParsedTool {
  const NamedPolicy* profile = nullptr;
  ToolContext context;
};

// Gives the settings of the caller's session of that name, if there is one.
using FindSession = std::function<std::optional<SessionSettings>(const std::string&)>;

ApiResult<ParsedCheck> parse_check_request(std::string_view body, const Principal& caller,
                                           const Auth& auth, const FindSession& find = {});
ApiResult<JobRequest> parse_run_request(std::string_view body, const Principal& caller,
                                        const Auth& auth, const FindSession& find = {});
ApiResult<JobRequest> parse_table_request(std::string_view body, const Principal& caller);
ApiResult<const NamedPolicy*> parse_libraries_request(std::string_view body,
                                                      const Principal& caller, const Auth& auth);
ApiResult<ParsedTool> parse_tool_request(std::string_view body, const Principal& caller,
                                         const Auth& auth, const FindSession& find = {});
// Returns the text to classify.
ApiResult<std::string> parse_classify_request(std::string_view body);
// For a route that takes no fields.
ApiResult<void> parse_empty_request(std::string_view body);

}  // namespace snipgate::worker
