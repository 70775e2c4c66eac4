#include "snipgate/doctor.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "api/run/backends.h"
#include "api/run/trial_runs.h"
#include "api/run/versions.h"
#include "executor/backends/process/machine_probe.h"
#include "executor/runtime/runtime.h"

namespace snipgate {
namespace {

HostCheck check_python(const RunnerOptions& options) {
  const auto runtime = executor::find_runtime(options.python);
  if (!runtime) {
    return {"python", false, true, runtime.error().message, runtime.error().hint};
  }
  return {"python", true, true,
          fmt::format("{} ({}): {}", runtime->executable, runtime->origin, versions_of(*runtime)),
          ""};
}

// The engine applies the protections, and the trial run lists them.
HostCheck check_container_image(const RunnerOptions& options) {
  const auto selected = backend_selector(options)("data", {});
  if (!selected) {
    return {"image", false, true, selected.error().error->message, selected.error().error->hint};
  }
  const executor::Runtime& runtime = *selected->runtime;
  return {"image", true, true,
          fmt::format("{} ({}): {}", runtime.origin, runtime.executable, versions_of(runtime)), ""};
}

// The worker applies the protections, and the trial run lists them.
HostCheck check_worker(const RunnerOptions& options) {
  const Result<Validator> validator = Validator::from_profile("data");
  const std::optional<RunError> error = Runner(options).warm_up(std::get<Validator>(validator));
  return {"worker", !error, true, error ? error->message : "takes the token, and offers `data`",
          error ? error->hint : ""};
}

}  // namespace

HostReport examine_host(const RunnerOptions& options) {
  HostReport report;
  switch (options.backend) {
    case BackendKind::kProcess:
      report.checks = executor::probe_machine();
      report.checks.push_back(check_python(options));
      break;
    case BackendKind::kContainer:
      report.checks.push_back(check_container_image(options));
      break;
    case BackendKind::kRemote:
      report.checks.push_back(check_worker(options));
      break;
  }
  if (report.ready()) {
    std::ranges::move(trial_runs(options), std::back_inserter(report.checks));
  }
  return report;
}

}  // namespace snipgate
