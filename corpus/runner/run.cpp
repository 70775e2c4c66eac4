#include "corpus/runner/run.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <thread>
#include <tuple>

#include "api/run/versions.h"
#include "corpus/runner/evaluate.h"
#include "corpus/runner/proof.h"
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
  if (options.layers.kernel && !options.against) {
    const auto backend = test_beds.front()->confined_backend({}, Case().profile, options.stop);
    const RunResult outcome =
        backend ? (*backend)->run({.table = ResultUse::kIgnored}, options.stop) : backend.error();
    if (outcome.status != RunStatus::kOk) {
      return tl::unexpected(outcome.error->message + " " + outcome.error->hint);
    }
  }
  return test_beds;
}

}  // namespace

tl::expected<CorpusReport, std::string> run_corpus(const std::vector<SelectedCase>& cases,
                                                   const CorpusOptions& options) {
  const auto cancelled = [] { return tl::unexpected(std::string("The run was cancelled.")); };
  const auto test_beds = make_test_beds(
      options,
      std::clamp<std::size_t>(cases.size() / kCasesPerThread, 1, std::max(options.jobs, 1U)));
  if (!test_beds) {
    return options.stop.stop_requested() ? cancelled() : tl::unexpected(test_beds.error());
  }
  CorpusReport report{
      .against = options.against,
      .backend = options.runner.backend == BackendKind::kProcess ? "process" : "container",
      .runtime = options.proves ? versions_of(test_beds->front()->runtime()) : "",
      .proves = options.proves,
      .results = std::vector<CaseResult>(cases.size())};
  for (const Column& column :
       options.against ? std::vector<Column>{{"against"}} : columns_for(options.layers)) {
    report.columns.push_back(column.name);
  }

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
        CaseResult& result = report.results[batch.members[next]];
        result = evaluate(cases[batch.members[next]], test_bed, batch.preload, options);
        result.time = std::chrono::steady_clock::now() - started;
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
  if (options.stop.stop_requested()) {
    return cancelled();
  }
  return report;
}

}  // namespace snipgate::corpus
