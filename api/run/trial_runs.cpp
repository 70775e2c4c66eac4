#include "api/run/trial_runs.h"

#include <fmt/format.h>

#include <array>
#include <string_view>

#include "snipgate/tool.h"

namespace snipgate {
namespace {

struct TrialRun {
  std::string_view name;
  std::string_view profile;
  // What worked, if it did.
  std::string_view covers;
  std::string_view source;
  std::size_t artifacts = 0;
};

// Each line reaches another part of the C library or of a wheel.
constexpr auto kTrialRuns = std::to_array<TrialRun>({
    {"trial run", "data", "random numbers, times, text and linear algebra", R"(
import datetime, decimal, hashlib, random, time, uuid
import numpy as np
import pandas as pd
points = np.random.default_rng().normal(size=(200, 200))
np.linalg.svd(points @ points.T), np.fft.fft(points), np.sort(points)
random.SystemRandom().random(), hashlib.sha256(uuid.uuid4().bytes).hexdigest()
time.sleep(0.001), time.process_time(), datetime.datetime.now().astimezone(), decimal.Decimal(1) / 3
df = pd.DataFrame({"x": points[0], "at": pd.date_range("2030", periods=200, tz="UTC")})
df["day"] = df["at"].dt.day_name().str.upper()
df = df.sample(frac=1, random_state=1).groupby("day")[["x"]].mean()
)"},
    {"trial of scipy", "data", "statistics, fitting and integration", R"(
import pandas as pd
from scipy import integrate, optimize, stats
df = pd.DataFrame({"x": stats.norm.rvs(size=9)})
df["least"] = optimize.minimize(lambda x: x[0] ** 2, [1.0]).fun
df["area"] = integrate.quad(stats.norm.pdf, 0, 1)[0]
)"},
    {"trial of files", "analysis", "a folder, a CSV file and a report", R"(
import pathlib
import pandas as pd
pathlib.Path("out").mkdir()
pd.DataFrame({"n": [1, 2]}).to_csv("out/table.csv")
pathlib.Path("out/report.md").write_text(pd.read_csv("out/table.csv").to_string())
)",
     2},
    {"trial of charts", "plot", "a PNG and a PDF", R"(
import matplotlib.pyplot as plt
plt.bar(["a", "b"], [1, 2])
plt.savefig("chart.pdf")
plt.show()
)",
     2},
});

HostCheck try_run(const TrialRun& trial, const Runner& runner) {
  const bool is_first = &trial == &kTrialRuns.front();
  const Result<Validator> validator = Validator::from_profile(trial.profile);
  if (const Error* error = std::get_if<Error>(&validator)) {
    return {std::string(trial.name), false, true, error->message, ""};
  }
  const RunResult result = check_and_run(std::get<Validator>(validator), runner, trial.source);
  if (result.status == RunStatus::kOk && result.artifacts.size() == trial.artifacts) {
    return {std::string(trial.name), true, is_first,
            is_first
                ? fmt::format("{}, under {}", trial.covers, fmt::join(result.protections, ", "))
                : std::string(trial.covers),
            ""};
  }
  const RunError error = result.error.value_or(
      RunError{.message = "The snippet was refused, or its files did not come back."});
  return {
      std::string(trial.name), false, is_first || result.status != RunStatus::kUnavailable,
      error.message,
      result.status == RunStatus::kUnavailable
          ? error.hint
          : "This is ordinary code. Try another interpreter with --python, and report the fault."};
}

}  // namespace

std::vector<HostCheck> trial_runs(RunnerOptions options) {
  options.pool_size = 0;
  const Runner runner(options);
  std::vector<HostCheck> checks;
  for (const TrialRun& trial : kTrialRuns) {
    checks.push_back(try_run(trial, runner));
    // The others would fail in the same way.
    if (!checks.front().available) {
      break;
    }
  }
  return checks;
}

}  // namespace snipgate
