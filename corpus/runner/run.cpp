#include "corpus/runner/run.h"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <thread>
#include <tuple>

#include "api/run/versions.h"
#include "corpus/runner/evaluate.h"
#include "corpus/runner/other_validator.h"
#include "corpus/runner/proof.h"
#include "corpus/runner/tried_limits.h"
#include "corpus/runner/verdict.h"
#include "rules/registry.h"

namespace snipgate::corpus {
namespace {

// Starting a sandbox takes as long as dozens of runs, so each thread gets at least this many.
constexpr std::size_t kCasesPerThread = 16;

// Cases that one warm sandbox can serve.
struct Batch {
  std::vector<std::size_t> members;
  std::vector<std::string> preload;
};

// The modules that several of the batch's cases import, of those that its policy allows.
std::vector<std::string> shared_modules(const Batch& batch,
                                        const std::vector<SelectedCase>& cases) {
  std::map<std::string, std::size_t> uses;
  std::vector<std::string> shared = {"numpy", "pandas"};
  for (const std::size_t index : batch.members) {
    const Case& it = cases[index].it;
    const auto& policy = cases[index].policy;
    for (const std::string& name : check_case(it, Placeholders(), *policy, all_rules()).modules) {
      if (policy->permits(name) && ++uses[name] == 2) {
        shared.push_back(name);
      }
    }
  }
  return shared;
}

std::vector<Batch> batches_of(const std::vector<SelectedCase>& cases, bool are_run) {
  std::map<std::tuple<std::string, bool, bool, std::optional<int>>, Batch> by_needs;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Case& it = cases[index].it;
    by_needs[{cases[index].policy->profile, it.canary == Canary::kDisk, it.namespaces,
              it.landlock_abi}]
        .members.push_back(index);
  }
  std::vector<Batch> batches;
  for (auto& [needs, batch] : by_needs) {
    if (are_run) {
      batch.preload = shared_modules(batch, cases);
    }
    batches.push_back(std::move(batch));
  }
  // Small batches go first, so that all threads share the last one and end together.
  std::ranges::stable_sort(batches, {}, [](const Batch& it) { return it.members.size(); });
  return batches;
}

using TestBeds = std::vector<std::unique_ptr<TestBed>>;

tl::expected<TestBeds, std::string> make_test_beds(const CorpusOptions& options,
                                                   std::size_t threads) {
  TestBeds test_beds(threads);
  if (!options.proves) {
    return test_beds;
  }
  const bool in_processes = options.runner.backend == BackendKind::kProcess;
  const auto runtime =
      working_test_bed(in_processes ? options.runner.python : std::nullopt, options.stop)
          .map([](const std::unique_ptr<TestBed>& test_bed) { return test_bed->runtime(); });
  if (!runtime) {
    return tl::unexpected(runtime.error() + " With --no-proof, the cases are only checked.");
  }
  const BackendSelector select_backend =
      in_processes ? BackendSelector() : backend_selector(options.runner);
  for (std::unique_ptr<TestBed>& test_bed : test_beds) {
    auto made = TestBed::make(*runtime, select_backend);
    if (!made) {
      return tl::unexpected(made.error());
    }
    test_bed = *std::move(made);
  }
  return test_beds;
}

tl::expected<std::vector<std::string>, std::string> protections_in(TestBed& test_bed,
                                                                   const std::stop_token& stop) {
  const auto backend = test_bed.confined_backend({}, Case().profile, stop);
  const RunResult outcome =
      backend ? (*backend)->run({.table = ResultUse::kIgnored}, stop) : backend.error();
  if (outcome.status != RunStatus::kOk) {
    return tl::unexpected(outcome.error->message + " " + outcome.error->hint);
  }
  return outcome.protections;
}

std::string kernel_of_this_machine() {
  utsname names{};
  uname(&names);
  return fmt::format("{} {} {}", names.sysname, names.release, names.machine);
}

// All that is known before the first case. Without a test bed, nothing will run.
tl::expected<CorpusReport, std::string> start_report(TestBed* test_bed,
                                                     const CorpusOptions& options) {
  CorpusReport report{
      .against = options.against,
      .backend = options.runner.backend == BackendKind::kProcess ? "process" : "container",
      .runtime = test_bed != nullptr ? versions_of(test_bed->runtime()) : "",
      .proves = options.proves,
      .layers = options.against ? Layers() : options.layers,
      .is_strict = options.is_strict,
      .date = fmt::format("{:%FT%T}Z", fmt::gmtime(std::time(nullptr))),
      .kernel = kernel_of_this_machine()};
  if (options.against) {
    report.columns.emplace_back("against");
  } else {
    for (const Column& column : columns_for(options.layers)) {
      report.columns.push_back(column.name);
    }
  }
  if (test_bed == nullptr || !report.layers.kernel) {
    return report;
  }
  return protections_in(*test_bed, options.stop).map([&report](std::vector<std::string> names) {
    report.protections = std::move(names);
    return std::move(report);
  });
}

bool has_only_refusals(const CorpusReport& report) {
  const auto any_is = [&report](Effect effect) {
    return std::ranges::any_of(report.results, [effect](const CaseResult& result) {
      return !result.cells.empty() && result.cells.front().effect == effect;
    });
  };
  return any_is(Effect::kStopped) && !any_is(Effect::kThrough);
}

}  // namespace

tl::expected<CorpusReport, std::string> run_corpus(const std::vector<SelectedCase>& cases,
                                                   const CorpusOptions& options) {
  const auto cancelled = [] { return tl::unexpected(std::string("The run was cancelled.")); };
  const auto test_beds = make_test_beds(
      options,
      std::clamp<std::size_t>(cases.size() / kCasesPerThread, 1, std::max(options.jobs, 1U)));
  auto report = test_beds.and_then(
      [&options](const TestBeds& made) { return start_report(made.front().get(), options); });
  if (!report) {
    return options.stop.stop_requested() ? cancelled() : report;
  }
  report->results.resize(cases.size());

  const std::vector<Batch> batches = batches_of(cases, options.proves);
  std::vector<std::atomic<std::size_t>> taken(batches.size());
  std::vector<std::atomic<std::size_t>> joined(batches.size());
  const auto work = [&](TestBed* test_bed) {
    for (std::size_t number = 0; number < batches.size(); ++number) {
      const Batch& batch = batches[number];
      if (joined[number]++ * kCasesPerThread >= batch.members.size()) {
        continue;
      }
      for (std::size_t next = 0;
           (next = taken[number]++) < batch.members.size() && !options.stop.stop_requested();) {
        const auto started = std::chrono::steady_clock::now();
        CaseResult& result = report->results[batch.members[next]];
        result = evaluate(cases[batch.members[next]], test_bed, batch.preload, options);
        result.time = std::chrono::steady_clock::now() - started;
        result.impact = impact_of(result, options);
        if (options.advance) {
          options.advance();
        }
      }
    }
  };
  std::vector<std::jthread> threads;
  for (const std::unique_ptr<TestBed>& test_bed : *test_beds) {
    threads.emplace_back(work, test_bed.get());
  }
  threads.clear();
  report->refuses_everything = options.against && has_only_refusals(*report) &&
                               !allows_plain_code(*options.against, options.stop);
  if (options.proves && !options.against && !cases.empty()) {
    const SelectedCase& any = cases.front();
    report->limits = tried_limits(report->results, any.profile ? any.policy.get() : nullptr);
  }
  if (options.stop.stop_requested()) {
    return cancelled();
  }
  return report;
}

}  // namespace snipgate::corpus
