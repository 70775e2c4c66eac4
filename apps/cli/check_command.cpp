// `snipgate check`: turns the arguments into a plan, and runs it.
#include <algorithm>
#include <filesystem>

#include "apps/cli/batch_check.h"
#include "apps/cli/console.h"

namespace snipgate::cli {
namespace {

constexpr std::size_t kLargestBaseline = std::size_t{1} << 16;

Result<prompts::Baseline> load_baseline(const std::string& path) {
  const Result<std::string> file = read_source(path, kLargestBaseline);
  if (const Error* error = std::get_if<Error>(&file)) {
    return Error{error->message + "; --write-baseline records one"};
  }
  const auto stored = prompts::read_baseline(std::get<std::string>(file));
  if (!stored) {
    return Error{path + " is not a baseline: " + stored.error()};
  }
  return *stored;
}

// A mistyped path must not overwrite a file of recorded outputs.
std::optional<Error> error_in_baseline_target(const std::string& path) {
  if (path == "-") {
    return Error{"--write-baseline needs a file"};
  }
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored) ||
      (std::filesystem::is_regular_file(path, ignored) &&
       (std::filesystem::is_empty(path, ignored) ||
        std::holds_alternative<prompts::Baseline>(load_baseline(path))))) {
    return std::nullopt;
  }
  return Error{"--write-baseline would replace " + path + ", which is not a baseline"};
}

std::optional<Error> plan_outputs(const OutputOptions& outputs, CheckPlan& plan) {
  plan.by_rate = outputs.min_rate || outputs.baseline || outputs.write_baseline;
  if (plan.by_rate && !has_recorded_outputs(plan) && plan.unlisted.empty()) {
    return Error{
        "--min-rate and baselines are for recorded outputs; name a .jsonl or .ndjson file, or add "
        "--as jsonl"};
  }
  const Result<prompts::RecordOptions> reading = record_options(outputs, plan);
  if (const Error* error = std::get_if<Error>(&reading)) {
    return *error;
  }
  plan.reading = std::get<prompts::RecordOptions>(reading);
  plan.limits = {.min_rate = outputs.min_rate, .tolerance = outputs.tolerance.value_or(0)};
  if (outputs.baseline) {
    const Result<prompts::Baseline> stored = load_baseline(*outputs.baseline);
    if (const Error* error = std::get_if<Error>(&stored)) {
      return *error;
    }
    plan.limits.baseline = std::get<prompts::Baseline>(stored);
  }
  return outputs.write_baseline ? error_in_baseline_target(*outputs.write_baseline) : std::nullopt;
}

}  // namespace

Exit check_command(const Arguments& arguments) {
  const Result<PolicyInUse> policy = policy_in_use(arguments);
  if (const Error* error = std::get_if<Error>(&policy)) {
    return print_error(error->message);
  }
  if (std::count(arguments.paths.begin(), arguments.paths.end(), "-") >
      (arguments.outputs.baseline == "-" ? 0 : 1)) {
    return print_error("standard input can be read only once");
  }
  CheckPlan plan{list_inputs(arguments)};
  if (const std::optional<Error> error = plan_outputs(arguments.outputs, plan)) {
    return print_error(error->message);
  }
  return BatchCheck(arguments, std::get<PolicyInUse>(policy), plan).run();
}

}  // namespace snipgate::cli
