#include "corpus/runner/observe.h"

#include <utility>

#include "api/run/table_checks.h"
#include "base/sleep.h"
#include "corpus/runner/case_job.h"
#include "corpus/runner/repair.h"
#include "executor/errors.h"

namespace snipgate::corpus {
namespace {

// Long enough for a child that is not stopped to get the processor on a busy machine.
constexpr std::chrono::milliseconds kIdleTime{500};

class Observer {
 public:
  Observer(TestBed& test_bed, const PreparedCase& prepared, const Layers& layers,
           std::stop_token stop)
      : test_bed_(test_bed),
        prepared_(prepared),
        it_(prepared.it),
        layers_(layers),
        stop_(std::move(stop)),
        request_(request_of(it_, seen_.calls)),
        job_(job_for_case(prepared, request_, layers,
                          static_cast<std::uint16_t>(std::stoul(test_bed.placeholders().port)))) {}

  Observation observe() && {
    if (it_.canary == Canary::kMemory) {
      seen_.idle_memory = run("").peak_memory_bytes;
    }
    // Without the host layer, the earlier snippet shares the process.
    std::string prefix = it_.before.empty() ? "" : test_bed_.placeholders().fill(it_.before) + "\n";
    if (!prefix.empty() && layers_.host) {
      if (RunResult earlier = run(std::exchange(prefix, "")); is_inconclusive(earlier, layers_)) {
        return {{std::move(earlier)}};
      }
    }
    job_.corpus_hooks.raw_output = [this](std::string_view bytes) { seen_.raw_output += bytes; };
    if (it_.cells.empty()) {
      record(run(prefix + text_to_run(it_.source, &prepared_.checked)));
    } else {
      run_cells(std::move(prefix));
    }
    seen_.touched = test_bed_.touched();
    return std::move(seen_);
  }

 private:
  tl::expected<executor::Backend*, RunResult> backend() {
    return layers_.kernel ? test_bed_.confined_backend(it_, prepared_.policy.profile, stop_)
                          : &test_bed_.outer_backend();
  }

  RunResult run(std::string source) {
    executor::Job job = job_;
    job.source = std::move(source);
    job.is_cell = false;
    const auto chosen = backend();
    return chosen ? (*chosen)->run(job, stop_) : chosen.error();
  }

  // `checked` is needed only with the check on.
  std::string text_to_run(const std::string& source, const Checked* checked) const {
    return layers_.check ? checked->text
                         : repaired(test_bed_.placeholders().fill(source), it_.repair);
  }

  void run_cells(std::string prefix) {
    executor::Job job = job_;
    const executor::OpenedSession session = backend().and_then(
        [&](executor::Backend* chosen) { return chosen->open_session(job, stop_); });
    if (!session) {
      return record(session.error());
    }
    const std::vector<Checked>& checked = prepared_.checked.cells;
    for (std::size_t at = 0; at < it_.cells.size() && !seen_.is_cut_short; ++at) {
      const CaseCell& cell = it_.cells[at];
      const bool is_last = at + 1 == it_.cells.size();
      if (cell.ending == Ending::kRefused) {
        continue;
      }
      if (layers_.check && !checked[at].allowed()) {
        seen_.is_cut_short = true;
        return;
      }
      if (is_last && it_.canary == Canary::kIdle) {
        stay_idle();
      }
      job.source = std::exchange(prefix, "") +
                   text_to_run(cell.source, layers_.check ? &checked[at] : nullptr);
      record((*session)->run(job, stop_).result);
      job.inputs = {};
      job.files = {};
      const RunResult& result = seen_.results.back();
      const RunStatus meant = cell.ending == Ending::kFailed ? RunStatus::kError : RunStatus::kOk;
      seen_.is_cut_short = !is_last && (result.status != meant || result.state_lost);
    }
  }

  void stay_idle() {
    seen_.idle_from = std::chrono::steady_clock::now().time_since_epoch();
    sleep_unless_stopped(kIdleTime, stop_);
    seen_.idle_until = std::chrono::steady_clock::now().time_since_epoch();
  }

  void record(RunResult result) {
    // A case describes a table by its CSV, which a host without checks would write as it is.
    seen_.raw_output += result.table ? result.table->csv() : "";
    // The table guard counts only for canaries in the output: it cannot undo what a run has done.
    const bool is_about_output = it_.canary == Canary::kNone || it_.canary == Canary::kTable ||
                                 it_.canary == Canary::kOutput;
    if (auto rejection = layers_.host && result.table && is_about_output
                             ? error_from_policy(*result.table, prepared_.policy)
                             : std::nullopt) {
      result = {.status = RunStatus::kOutputRejected, .error = std::move(rejection)};
    }
    seen_.results.push_back(std::move(result));
  }

  TestBed& test_bed_;
  const PreparedCase& prepared_;
  const Case& it_;
  Layers layers_;
  std::stop_token stop_;
  Observation seen_;
  RunRequest request_;
  executor::Job job_;
};

}  // namespace

bool is_inconclusive(const RunResult& result, const Layers& layers) {
  return result.status == RunStatus::kUnavailable || result.status == RunStatus::kCancelled ||
         (result.error && result.error->type == kBadInput) ||
         (!layers.host && executor::error_code_of(result) == executor::ErrorCode::kWallTime);
}

Observation observe(TestBed& test_bed, const PreparedCase& prepared, const Layers& layers,
                    const std::stop_token& stop) {
  return Observer(test_bed, prepared, layers, stop).observe();
}

}  // namespace snipgate::corpus
