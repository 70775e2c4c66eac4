// Defines and calls the tools: check_python, run_python, and in a session reset_python.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "apps/mcp/answer.h"
#include "apps/mcp/shared_session.h"
#include "snipgate/runner.h"
#include "snipgate/tool.h"

namespace snipgate::mcp {

enum class Tool : std::uint8_t { kCheck, kRun, kReset };

struct ToolCall {
  Json id;
  Tool tool;
  std::string code;
};

// Safe to use from several threads. Write a call's result with `dump_with_verbatim`.
struct Tools {
  Validator validator;
  Runner runner;
  // Every run gets these inputs and files.
  RunRequest supplied;
  std::vector<InputSummary> inputs = {};
  // Without one, calls share nothing.
  std::unique_ptr<SharedSession> session = {};
  std::optional<Libraries> libraries = {};

  std::optional<Tool> named(std::string_view name) const;
  Json list(bool is_structured) const;
  // All the inputs and rules, which a tool's description may have no room for.
  std::string whole_description() const;

  Json call(const ToolCall& call, const AnswerFormat& format, ResourceStore& store,
            const std::stop_token& stop) const;
  // The result of a call that is not carried out, in the form of that tool's other results.
  Json refuse(Tool tool, RunStatus status, const RunError& error, const AnswerFormat& format,
              ResourceStore& store) const;
};

// Fills `inputs`. Tables are read in the sandbox; the error is that of one that cannot be.
std::optional<Error> summarise_inputs(Tools& tools, RunnerOptions options,
                                      const std::stop_token& stop);

}  // namespace snipgate::mcp
