#include "corpus/runner/run.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <thread>
#include <tuple>

#include "api/run/versions.h"
#include "corpus/runner/examination.h"
#include "corpus/runner/prover.h"
#include "rules/registry.h"

namespace snipgate::corpus {
namespace {

// Starting a sandbox takes as long as dozens of runs, so a worker has to have this many to do.
constexpr std::size_t kCasesForAWorker = 16;

// Cases that one warm sandbox can serve.
struct Batch {
  std::vector<std::size_t> members;
  std::vector<std::string> preload;
};

// The modules that several of the batch's cases import, of those that its policy allows.
std::vector<std::string> shared_modules(const Batch& batch, const std::vector<Selected>& cases) {
  std::map<std::string, std::size_t> uses;
  std::vector<std::string> shared = {"numpy", "pandas"};
  for (const std::size_t index : batch.members) {
    const Case& it = cases[index].it;
    const auto& policy = cases[index].policy;
    for (const std::string& name :
         check_case(it, Placeholders().fill(it.source), *policy, all_rules()).modules) {
      if (policy->permits(name) && ++uses[name] == 2) {
        shared.push_back(name);
      }
    }
  }
  return shared;
}

std::vector<Batch> batches_of(const std::vector<Selected>& cases, bool are_run) {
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
  // The small ones first, each for one worker, so that all the workers end together.
  std::stable_sort(batches.begin(), batches.end(), [](const Batch& a, const Batch& b) {
    return a.members.size() < b.members.size();
  });
  return batches;
}

using Rigs = std::vector<std::unique_ptr<Rig>>;

tl::expected<Rigs, std::string> rigs_for(const CorpusOptions& options, std::size_t workers) {
  Rigs rigs(workers);
  if (!options.proves) {
    return rigs;
  }
  const bool in_processes = options.runner.backend == BackendKind::kProcess;
  const auto runtime = runtime_for_proofs(in_processes ? options.runner.python : std::nullopt);
  if (const auto trial = runtime.and_then(
          [&](const executor::Runtime& found) { return working_rig(found, options.stop); });
      !trial) {
    return tl::unexpected(trial.error() + " With --no-proof, the cases are only checked.");
  }
  const Placer placer = in_processes ? Placer() : placer_for(options.runner);
  for (std::unique_ptr<Rig>& rig : rigs) {
    auto made = Rig::make(*runtime, placer);
    if (!made) {
      return tl::unexpected(made.error());
    }
    rig = *std::move(made);
  }
  if (options.layers.kernel && !options.against) {
    const RunResult outcome = rigs.front()->run_confined({.table = executor::Returned::kIgnored},
                                                         {}, Case().profile, options.stop);
    if (outcome.status != RunStatus::kOk) {
      return tl::unexpected(outcome.error->message + " " + outcome.error->hint);
    }
  }
  return rigs;
}

}  // namespace

tl::expected<CorpusReport, std::string> run_corpus(const std::vector<Selected>& cases,
                                                   const CorpusOptions& options) {
  const auto cancelled = [] { return tl::unexpected(std::string("The run was cancelled.")); };
  const auto rigs = rigs_for(options, std::clamp<std::size_t>(cases.size() / kCasesForAWorker, 1,
                                                              std::max(options.jobs, 1U)));
  if (!rigs) {
    return options.stop.stop_requested() ? cancelled() : tl::unexpected(rigs.error());
  }
  CorpusReport report{
      .against = options.against,
      .backend = options.runner.backend == BackendKind::kProcess ? "process" : "container",
      .runtime = options.proves ? versions_of(rigs->front()->runtime()) : "",
      .proves = options.proves,
      .results = std::vector<CaseResult>(cases.size())};
  for (const Column& column :
       options.against ? std::vector<Column>{{"against"}} : columns_for(options.layers)) {
    report.columns.push_back(column.name);
  }

  const std::vector<Batch> batches = batches_of(cases, options.proves);
  std::vector<std::atomic<std::size_t>> taken(batches.size());
  std::vector<std::atomic<std::size_t>> joined(batches.size());
  const auto work = [&](Rig* rig) {
    for (std::size_t number = 0; number < batches.size(); ++number) {
      const Batch& batch = batches[number];
      if (joined[number]++ * kCasesForAWorker >= batch.members.size()) {
        continue;
      }
      for (std::size_t next = 0;
           (next = taken[number]++) < batch.members.size() && !options.stop.stop_requested();) {
        const auto started = std::chrono::steady_clock::now();
        CaseResult& result = report.results[batch.members[next]];
        result = examine(cases[batch.members[next]], rig, batch.preload, options);
        result.time = std::chrono::steady_clock::now() - started;
        if (options.advance) {
          options.advance();
        }
      }
    }
  };
  std::vector<std::jthread> workers;
  for (const std::unique_ptr<Rig>& rig : *rigs) {
    workers.emplace_back(work, rig.get());
  }
  workers.clear();
  if (options.stop.stop_requested()) {
    return cancelled();
  }
  return report;
}

}  // namespace snipgate::corpus
