// What an agent's tool needs around a check and a run. See docs/reference/c-and-cpp.md.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "snipgate/result.h"
#include "snipgate/runner.h"
#include "snipgate/validator.h"

namespace snipgate {

// The Python in a model's reply: all of it if it is a program, or else its fences and <Code> tags,
// joined in order. It is not checked. The error is worded for the model.
Result<std::string> extract_code(std::string_view reply);

struct ColumnSummary {
  std::string name;
  std::string type;
};

// What a model is told about a variable that the host predefines.
struct InputSummary {
  std::string variable;
  // Such as "DataFrame" or "int". It may be empty.
  std::string type = {};
  // Of a table, if they are known.
  std::optional<std::vector<ColumnSummary>> columns = {};
  // The named levels of its index.
  std::vector<std::string> index = {};
};

// What a model is told about a host function.
struct FunctionSummary {
  std::string name;
  // Such as "(currency: str) -> float".
  std::string signature = "(...)";
  std::string description = {};
};

struct ToolContext {
  std::vector<InputSummary> inputs = {};
  // The names of the supplied files.
  std::vector<std::string> files = {};
  std::vector<FunctionSummary> functions = {};
  // Whether each call is a cell of one session.
  bool session = false;
  // From `Runner::libraries`. Without them, all that the policy allows is offered.
  std::optional<Libraries> libraries = {};
};

// In characters. A major client cuts a longer description.
inline constexpr std::size_t kLongestDescription = 2048;

// For a tool that runs its argument `code` under the validator's policy: the inputs, the names of
// the supplied files, and then the rules. It says what it leaves out to stay within that length.
std::string tool_description(const Validator& validator, const std::vector<InputSummary>& inputs,
                             const std::vector<std::string>& files);
// The same with host functions, for a session, or with only the libraries that are installed.
std::string tool_description_for(const Validator& validator, const ToolContext& context);
// The same, where only the inputs' names are known.
std::string tool_description(const Validator& validator, const CheckRequest& request = {});

// A line about one table for a prompt, within the same length. Controls are spelt out.
std::string describe_table(std::string_view variable, const std::vector<ColumnSummary>& columns);

// The feedback of Format::kAgent, and then the corners of the table, with `> ` before each line.
std::string tool_answer(const RunResult& result);

// As base64, an eighth of what a request to Anthropic may take.
inline constexpr std::size_t kFigureBytes = 3'000'000;

// The raster images among `files` that can be sent to a model, in their order and under their
// names: at most 20, each a PNG or JPEG of at most 2,000 pixels a side, in `most_bytes` together.
// Others are scaled or converted by Pillow in the runner's sandbox, and left out if that fails.
std::vector<Artifact> tool_figures(const Runner& runner, const std::vector<Artifact>& files,
                                   std::size_t most_bytes = kFigureBytes,
                                   const std::stop_token& stop = {});

// Checks `source` with the request's inputs declared, and runs it if it is allowed.
RunResult check_and_run(const Validator& validator, const Runner& runner, std::string_view source,
                        const RunRequest& request = {}, const std::stop_token& stop = {});

}  // namespace snipgate
