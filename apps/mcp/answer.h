// Builds a tool's result within the size that a client accepts. What does not fit becomes a
// resource.
#pragma once

#include <cstddef>
#include <stop_token>
#include <string>

#include "apps/mcp/resources.h"
#include "snipgate/runner.h"

namespace snipgate::mcp {

struct AnswerFormat {
  // The most bytes of the result, as encoded_size.h counts them.
  std::size_t budget = 0;
  bool is_structured = false;
  // Whether the client's revision has resource links.
  bool has_links = true;
};

// Each leaves its resources in the store. Write the result with `dump_with_verbatim`.
Json answer_with_text(const std::string& feedback, const std::string& document, bool is_error,
                      const AnswerFormat& format, ResourceStore& store);
// `runner` scales figures that are too large.
Json answer_to_run(RunResult result, const AnswerFormat& format, ResourceStore& store,
                   const Runner& runner, const std::stop_token& stop);

}  // namespace snipgate::mcp
