// A tool's result, within the size that a client takes. What does not fit becomes a resource.
#pragma once

#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "apps/mcp/resources.h"
#include "snipgate/runner.h"

namespace snipgate::mcp {

struct AnswerFormat {
  // What the result may take, as encoded_size.h counts.
  std::size_t room = 0;
  bool is_structured = false;
  // Whether the client's revision has resource links.
  bool has_links = true;
};

// Each gives JSON text, and leaves its resources in the store.
std::string answer_to_check(const std::string& feedback, const std::string& document, bool is_error,
                            const AnswerFormat& format, ResourceStore& store);
// `runner` scales figures that are too large.
std::string answer_to_run(RunResult result, const AnswerFormat& format, ResourceStore& store,
                          const Runner& runner, const std::stop_token& stop);

}  // namespace snipgate::mcp
