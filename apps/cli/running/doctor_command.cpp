// `doctor`.
#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/running/run_inputs.h"
#include "snipgate/doctor.h"

namespace snipgate::cli {

Exit doctor_command(const Arguments& arguments) {
  const RunnerOptions options = runner_options(arguments, 0);
  const Result<Validator> loaded = load_validator(arguments);
  if (const Error* error = std::get_if<Error>(&loaded)) {
    return print_error(error->message);
  }
  const HostReport report = arguments.policy || arguments.names_profile
                                ? examine_host_for(std::get<Validator>(loaded), options)
                                : examine_host(options);
  return print(render_host(report, render_options(arguments.format)),
               report.ready() ? Exit::kOk : Exit::kInternalError);
}

}  // namespace snipgate::cli
