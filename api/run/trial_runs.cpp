#include "api/run/trial_runs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <span>
#include <string_view>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/policy.h"
#include "analyzer/source/text.h"
#include "base/contains.h"
#include "executor/errors.h"
#include "snipgate/tool.h"

namespace snipgate {

std::span<const std::pair<std::string_view, std::string_view>> trial_files();

namespace {

// Each allows what the one before it does, but for the last.
constexpr auto kTriedProfiles =
    std::to_array<std::string_view>({"data", "plot", "analysis", "notebook", "research"});

// See the top of trials.txt.
struct Trial {
  std::string name;
  std::string library;
  std::string covers;
  std::size_t files = 0;
  std::string complaint;
  std::string advice;
  std::string source;
};

std::vector<Trial> read_trials() {
  std::vector<Trial> trials;
  for (std::string_view text = trial_files()[0].second; !text.empty();) {
    std::string_view line = take_field(text, "\n");
    if (line.starts_with("## ")) {
      line.remove_prefix(2);
      const auto next = [&line] { return std::string(trimmed(take_field(line, "|"))); };
      trials.push_back({next(), next(), next(), std::stoul(next()), next(), next()});
    } else if (!trials.empty()) {
      trials.back().source.append(line).append("\n");
    }
  }
  return trials;
}

// Runs trials under one policy.
class Examiner {
 public:
  Examiner(const Runner& runner, Validator validator)
      : runner_(runner), validator_(std::move(validator)) {
    // These are our snippets, which no approver needs to see.
    request_.released = true;
    const bool has_input = policy().input_required;
    if (has_input) {
      request_.inputs.push_back(RunInput::json("trial_input", "1"));
    }
    const std::string value = has_input ? "trial_input" : "1";
    if (policy().df == ResultUse::kRequired) {
      ending_ = "import pandas as pd\ndf = pd.DataFrame({'n': [" + value + " + 0.5]})\n";
    }
    if (policy().result_value == ResultUse::kRequired || has_input) {
      ending_ += "result = " + value + "\n";
    }
  }

  const Policy& policy() const { return *validator_.policy(); }

  bool allows(const Trial& trial) const {
    return validator_.check(trial.source + ending_, declared_by(request_)).allowed();
  }

  // In one run, which loads the libraries once. Only if that fails does each get its own.
  std::vector<HostCheck> run(std::span<const Trial> trials) const {
    std::vector<HostCheck> checks;
    const RunResult together = trials.empty() ? RunResult() : run_together(trials);
    for (const Trial& trial : trials) {
      const bool is_settled = together.status == RunStatus::kOk || trials.size() == 1;
      checks.push_back(check_of(trial, is_settled ? together : run_together({&trial, 1})));
    }
    return checks;
  }

 private:
  RunResult run_together(std::span<const Trial> trials) const {
    std::string source;
    std::size_t files = 0;
    for (const Trial& trial : trials) {
      source += trial.source;
      files += trial.files;
    }
    RunResult result = check_and_run(validator_, runner_, source + ending_, request_);
    // Another policy may return fewer kinds of file.
    if (result.status == RunStatus::kOk && validator_.policy_path().empty() &&
        result.artifacts.size() != files) {
      result.status = RunStatus::kOutputRejected;
    }
    return result;
  }

  HostCheck check_of(const Trial& trial, const RunResult& result) const {
    const bool is_first = trial.name == "run";
    const std::string name = is_first ? "trial run" : "trial of " + trial.name;
    if (result.status == RunStatus::kOk) {
      if (!trial.complaint.empty() &&
          result.standard_error.text.find(trial.complaint) != std::string::npos) {
        return {name, false, false, "no " + trial.covers, trial.advice};
      }
      return {name, true, is_first,
              is_first
                  ? fmt::format("{}, under {}", trial.covers, fmt::join(result.protections, ", "))
                  : trial.covers,
              ""};
    }
    const RunError error = result.error.value_or(
        RunError{.message = "The snippet was refused, or its files did not come back."});
    const bool is_fault = result.status != RunStatus::kUnavailable ||
                          executor::error_code_of(result) == executor::ErrorCode::kBrokenModule;
    return {name, false, is_first || is_fault,
            fmt::format("under `{}`: {}{}{}", validator_.policy_name(), error.message,
                        error.detail.empty() ? "" : " ", error.detail),
            result.status == RunStatus::kUnavailable
                ? error.hint
                : "This is ordinary code. Try another interpreter with --python, and report the "
                  "fault."};
  }

  const Runner& runner_;
  Validator validator_;
  RunRequest request_;
  // Gives the results that the policy requires.
  std::string ending_;
};

Trial import_trial(const std::string& library, const Policy& policy) {
  Trial trial{.name = library, .library = library, .covers = "its import"};
  for (const std::string& path : policy.allowed_imports) {
    // The policy may name a member, and `from` takes either.
    if (const std::size_t dot = path.rfind('.'); covers(library, path) && policy.permits(path)) {
      trial.source +=
          dot == std::string::npos
              ? "import " + path + "\n"
              : fmt::format("from {} import {}\n", path.substr(0, dot), path.substr(dot + 1));
    }
  }
  return trial;
}

// Goes through one policy after another, and tries nothing twice.
class TrialPlan {
 public:
  explicit TrialPlan(const Runner& runner) : runner_(runner) {}

  // False if nothing runs at all.
  bool try_first(const Validator& validator) {
    const Examiner examiner(runner_, validator);
    if (examiner.allows(waiting_.front())) {
      checks_ = examiner.run({waiting_.data(), 1});
    }
    waiting_.erase(waiting_.begin());
    return checks_.empty() || checks_.front().available;
  }

  void try_libraries(const Validator& validator) {
    const Examiner examiner(runner_, validator);
    const std::optional<Libraries> libraries = runner_.libraries(validator);
    if (!libraries) {
      unasked_.push_back(validator.policy_name());
      return;
    }
    missing_.insert(libraries->missing.begin(), libraries->missing.end());
    std::vector<Trial> trials;
    std::erase_if(waiting_, [&](const Trial& trial) {
      const bool is_due =
          (trial.library.empty() || contains(libraries->installed, trial.library)) &&
          examiner.allows(trial);
      if (is_due) {
        trials.push_back(trial);
        tried_.insert(trial.library);
      }
      return is_due;
    });
    for (const std::string& library : libraries->installed) {
      if (const Trial trial = import_trial(library, examiner.policy());
          !tried_.contains(library) && examiner.allows(trial)) {
        trials.push_back(trial);
        tried_.insert(library);
      }
    }
    std::ranges::move(examiner.run(trials), std::back_inserter(checks_));
  }

  std::vector<HostCheck> checks() && {
    if (!missing_.empty()) {
      checks_.push_back(
          {"other libraries", false, false,
           fmt::format("not installed: {}", fmt::join(missing_, ", ")),
           "Install those that snippets should have. Tools do not offer the others."});
    }
    if (!unasked_.empty()) {
      checks_.push_back({"other profiles", false, false,
                         fmt::format("not tried: {}", fmt::join(unasked_, ", ")),
                         "There is no image for them, or the worker does not offer them."});
    }
    return std::move(checks_);
  }

 private:
  const Runner& runner_;
  std::vector<Trial> waiting_ = read_trials();
  std::set<std::string> tried_;
  std::set<std::string> missing_;
  std::vector<std::string> unasked_;
  std::vector<HostCheck> checks_;
};

}  // namespace

std::vector<HostCheck> trial_runs(RunnerOptions options,
                                  const std::optional<Validator>& validator) {
  // The worker would hold each for an approver.
  if (validator && validator->policy()->needs_approval && options.backend == BackendKind::kRemote) {
    return {};
  }
  options.pool_size = 0;
  const Runner runner(options);
  std::vector<Validator> validators;
  if (validator) {
    validators.push_back(*validator);
  } else {
    for (const std::string_view profile : kTriedProfiles) {
      validators.push_back(std::get<Validator>(Validator::from_profile(profile)));
    }
  }
  TrialPlan plan(runner);
  // Otherwise the others would fail in the same way.
  if (plan.try_first(validators.front())) {
    for (const Validator& each : validators) {
      plan.try_libraries(each);
    }
  }
  return std::move(plan).checks();
}

}  // namespace snipgate
