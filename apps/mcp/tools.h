// Defines and calls the two tools, check_python and run_python.
#pragma once

#include <cstddef>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "apps/mcp/answer.h"
#include "snipgate/runner.h"
#include "snipgate/tool.h"

namespace snipgate::mcp {

inline constexpr std::string_view kCheckTool = "check_python";
inline constexpr std::string_view kRunTool = "run_python";

// Safe to use from several threads. Write a call's result with `dump_with_verbatim`.
struct Tools {
  Validator validator;
  Runner runner;
  // Every run gets these inputs and files.
  RunRequest supplied;
  std::vector<InputSummary> inputs = {};

  Json list(bool is_structured) const;
  // All the inputs and rules, which a tool's description may have no room for.
  std::string whole_description() const;

  Json check(std::string_view code, const AnswerFormat& format, ResourceStore& store) const;
  Json run(std::string_view code, const AnswerFormat& format, ResourceStore& store,
           const std::stop_token& stop) const;
  // The result of a call that is not carried out, in the form of that tool's other results.
  Json refuse(std::string_view tool, RunStatus status, const RunError& error,
              const AnswerFormat& format, ResourceStore& store) const;
};

// Fills `inputs`. Tables are read in the sandbox; the error is that of one that cannot be.
std::optional<Error> summarise_inputs(Tools& tools, RunnerOptions options,
                                      const std::stop_token& stop);

}  // namespace snipgate::mcp
