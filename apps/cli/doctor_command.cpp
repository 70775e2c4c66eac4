// `doctor`.
#include "apps/cli/console.h"
#include "apps/cli/run_inputs.h"
#include "snipgate/doctor.h"

namespace snipgate::cli {

Exit doctor_command(const Arguments& arguments) {
  const HostReport report = examine_host(runner_options(arguments, 0));
  return print(render_host(report, render_options(arguments.format)),
               report.ready() ? Exit::kOk : Exit::kInternalError);
}

}  // namespace snipgate::cli
