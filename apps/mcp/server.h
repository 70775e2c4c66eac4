// A Model Context Protocol server on standard input and output. See docs/reference/mcp.md.
#pragma once

#include <cstddef>
#include <stop_token>

#include "apps/mcp/tools.h"

namespace snipgate::mcp {

struct ServerOptions {
  // Every message that is sent is smaller.
  std::size_t max_answer_bytes = 1'000'000;
  // Whether results have `structuredContent`.
  bool is_structured = false;
};

// Returns when the input has ended and every call has its answer. If it is stopped, or the client
// closes our output, the runs are cancelled. SIGPIPE must be ignored.
void serve(const Tools& tools, const ServerOptions& options, const std::stop_token& stop);

}  // namespace snipgate::mcp
