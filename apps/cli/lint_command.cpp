// `policy lint`, `policy show` and `policy schema`.
#include <algorithm>

#include "apps/cli/console.h"
#include "apps/cli/policy_in_use.h"
#include "review/lint/report.h"
#include "review/lint/schema.h"

namespace snipgate::cli {
namespace {

struct TracedPolicy {
  PolicyChoice choice;
  PolicyTrace trace;

  std::string description() const { return describe_policy(trace.policy.name, choice); }
};

Result<TracedPolicy> trace_choice(const std::optional<std::string>& word) {
  const Result<PolicyChoice> chosen = choose_policy(word);
  if (const Error* error = std::get_if<Error>(&chosen)) {
    return *error;
  }
  const auto& choice = std::get<PolicyChoice>(chosen);
  auto trace = choice.is_file ? trace_policy_file(choice.word) : trace_profile(choice.word);
  if (!trace) {
    return Error{trace.error()};
  }
  return TracedPolicy{choice, *std::move(trace)};
}

lint::LintReport lint_choice(const std::optional<std::string>& word) {
  const Result<TracedPolicy> traced = trace_choice(word);
  if (const Error* error = std::get_if<Error>(&traced)) {
    return {.path = word.value_or(""), .error = error->message};
  }
  const auto& it = std::get<TracedPolicy>(traced);
  lint::LintReport report = lint::lint_policy(it.trace);
  report.path = it.choice.is_file ? it.choice.word : "";
  report.description = it.description();
  return report;
}

}  // namespace

Exit lint_command(const Arguments& arguments) {
  std::vector<std::optional<std::string>> words(arguments.paths.begin(), arguments.paths.end());
  words.resize(std::max<std::size_t>(words.size(), 1));
  std::vector<lint::LintReport> policies;
  Exit status = Exit::kOk;
  for (const std::optional<std::string>& word : words) {
    const lint::LintReport& it = policies.emplace_back(lint_choice(word));
    if (!it.error.empty()) {
      status = print_error(it.error);
    } else if (!it.loads()) {
      // The text says so itself.
      status = arguments.format_name == "text"
                   ? Exit::kBadInput
                   : print_error("the policy " + it.description + " does not load");
    } else if (!it.passed()) {
      status = std::max(status, Exit::kDenied);
    }
  }
  return print(
      render_lint(policies, arguments.format_name, render_options(arguments.format).colour),
      status);
}

Exit show_command(const Arguments& arguments) {
  const Result<TracedPolicy> traced = trace_choice(arguments.policy);
  if (const Error* error = std::get_if<Error>(&traced)) {
    return print_error(error->message);
  }
  const auto& it = std::get<TracedPolicy>(traced);
  const std::vector<lint::LintFinding> errors = lint::load_errors(it.trace);
  if (!errors.empty()) {
    return print_error(lint::one_line(errors.front()) +
                       " (`snipgate policy lint` lists every problem)");
  }
  return print(render_policy(it.trace, it.description(), arguments.format), Exit::kOk);
}

Exit schema_command(const Arguments& /*arguments*/) {
  return print(lint::policy_schema(), Exit::kOk);
}

}  // namespace snipgate::cli
