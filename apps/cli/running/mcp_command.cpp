// `mcp`.
#include <csignal>

#include "api/run/request_checks.h"
#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/running/interrupt.h"
#include "apps/cli/running/run_inputs.h"
#include "apps/mcp/server.h"
#include "base/contains.h"

namespace snipgate::cli {

Exit mcp_command(const Arguments& arguments) {
  constexpr std::size_t kWarmInterpreters = 4;
  const Result<Validator> loaded =
      arguments.session ? load_session_validator(arguments) : load_validator(arguments);
  if (const Error* error = std::get_if<Error>(&loaded)) {
    return print_error(error->message);
  }
  if (contains(supplied_paths(arguments), "-")) {
    return print_error("standard input is the client's, so no file can come from there");
  }
  const auto& validator = std::get<Validator>(loaded);
  Result<RunRequest> supplied = read_request(arguments, validator);
  if (const Error* error = std::get_if<Error>(&supplied)) {
    return print_error(error->message);
  }
  auto& request = std::get<RunRequest>(supplied);
  if (const auto error =
          error_in_request(request, declared_by(request).inputs, *validator.policy())) {
    return print_error(error->message);
  }
  std::signal(SIGPIPE, SIG_IGN);
  const Interruption interruption;
  const RunnerOptions running = runner_options(arguments, kWarmInterpreters);
  mcp::Tools tools{validator, Runner(running), std::move(request)};
  if (const auto error = mcp::summarise_inputs(tools, running, interruption.token())) {
    return print_error(error->message);
  }
  tools.libraries = tools.runner.libraries(validator, interruption.token());
  if (arguments.session) {
    tools.session = std::make_unique<mcp::SharedSession>(validator, tools.runner, tools.supplied);
  }
  mcp::ServerOptions options{.is_structured = arguments.structured};
  options.max_answer_bytes = arguments.max_answer_bytes.value_or(options.max_answer_bytes);
  mcp::serve(tools, options, interruption.token());
  return Exit::kOk;
}

}  // namespace snipgate::cli
