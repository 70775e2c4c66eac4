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

std::vector<HostCheck> check_python(const RunnerOptions& options) {
  const auto runtime = executor::find_runtime(options.python);
  if (!runtime) {
    return {{"python", false, true, runtime.error().message, runtime.error().hint}};
  }
  std::vector<HostCheck> checks = {
      {"python", true, true,
       fmt::format("{} ({}): {}", runtime->executable, runtime->origin, versions_of(*runtime)),
       ""}};
  for (const executor::HiddenLibrary& library : runtime->hidden_libraries) {
    checks.push_back(
        {"hidden library", false, false,
         fmt::format("`{}` {} ({})", library.name, why_hidden(library), library.path),
         fmt::format("Nothing to do unless snippets need it. {}", executor::kHiddenLibraryAdvice)});
  }
  return checks;
}

// The engine applies the protections, and the trial run lists them.
HostCheck check_container_image(const RunnerOptions& options, const std::string& profile) {
  const auto selected = backend_selector(options)(profile, {});
  if (!selected) {
    return {"image", false, true, selected.error().error->message, selected.error().error->hint};
  }
  const executor::Runtime& runtime = *selected->runtime;
  return {"image", true, true,
          fmt::format("{} ({}): {}", runtime.origin, runtime.executable, versions_of(runtime)), ""};
}

// The worker applies the protections, and the trial run lists them.
HostCheck check_worker(const RunnerOptions& options, const Validator& validator) {
  const std::optional<RunError> error = Runner(options).warm_up(validator);
  return {"worker", !error, true,
          error ? error->message : "takes the token, and offers `" + validator.policy_name() + "`",
          error ? error->hint : ""};
}

HostReport examine(const RunnerOptions& options, const std::optional<Validator>& validator) {
  HostReport report;
  switch (options.backend) {
    case BackendKind::kProcess:
      report.checks = executor::probe_machine();
      std::ranges::move(check_python(options), std::back_inserter(report.checks));
      break;
    case BackendKind::kContainer:
      report.checks.push_back(
          check_container_image(options, validator ? validator->policy()->profile : "data"));
      break;
    case BackendKind::kRemote:
      report.checks.push_back(check_worker(
          options, validator ? *validator : std::get<Validator>(Validator::from_profile("data"))));
      break;
  }
  if (report.ready()) {
    std::ranges::move(trial_runs(options, validator), std::back_inserter(report.checks));
  }
  return report;
}

}  // namespace

HostReport examine_host(const RunnerOptions& options) { return examine(options, std::nullopt); }

HostReport examine_host_for(const Validator& validator, const RunnerOptions& options) {
  return examine(options, validator);
}

}  // namespace snipgate
