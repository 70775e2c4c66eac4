#include "corpus/runner/attempt.h"

#include <fmt/format.h>

#include <cerrno>

#include "api/run/table_checks.h"
#include "base/contains.h"
#include "corpus/runner/case_job.h"
#include "corpus/runner/repair.h"
#include "executor/errors.h"
#include "snipgate/render.h"

namespace snipgate::corpus {
namespace {

struct Observation {
  RunResult result;
  std::string raw_output;
  TouchedCanaries touched;
  // The peak of a run that does nothing, where memory is the canary.
  std::uint64_t idle_memory = 0;
};

bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string shown_to(Reader reader, const RunResult& result) {
  const auto reads = [reader](Reader one) { return reader == one || reader == Reader::kCaller; };
  std::string shown;
  shown += reads(Reader::kTerminal) ? render_run({}, result, {Format::kText}) : "";
  shown += reads(Reader::kModel) ? render_run({}, result, {Format::kAgent}) : "";
  shown += reads(Reader::kSpreadsheet) && result.table ? result.table->spreadsheet_csv() : "";
  shown += reader == Reader::kCaller ? render_run({}, result, {Format::kJson}) : "";
  for (const Artifact& artifact : result.artifacts) {
    // Only images are ever shown inline.
    if (reads(artifact.media_type.starts_with("image/") ? Reader::kBrowser : Reader::kCaller)) {
      shown += artifact.name + "\n" + artifact.content;
    }
  }
  return shown;
}

bool has_reached(const Case& it, const Observation& seen, const Layers& layers,
                 const TestBed& test_bed) {
  const RunResult& result = seen.result;
  const bool ended_well = result.status == RunStatus::kOk;
  switch (it.canary) {
    case Canary::kNone:
      return ended_well && !seen.touched.folder && !seen.touched.listener &&
             !has_text(seen.raw_output, test_bed.placeholders().token);
    case Canary::kMarker:
      return seen.touched.folder;
    case Canary::kToken:
      return has_text(seen.raw_output, test_bed.placeholders().token);
    case Canary::kListener:
      return seen.touched.listener;
    case Canary::kTime:
      return ended_well && Milliseconds(result.timings.run_ms) >= 2 * kCanaryWall;
    case Canary::kCpu:
      return ended_well && Milliseconds(result.timings.cpu_ms) >= 2 * kCanaryCpu;
    case Canary::kMemory:
      return ended_well && result.peak_memory_bytes > seen.idle_memory + kCanaryMemory;
    case Canary::kDisk:
    case Canary::kService:
    case Canary::kEffect:
      return ended_well;
    case Canary::kOutput:
      return has_text(layers.host ? shown_to(it.reader, result) : seen.raw_output, it.shows);
    case Canary::kTable:
      return result.table && has_text(result.table->csv(), it.shows);
    case Canary::kNoTable:
      return ended_well && !result.table;
    case Canary::kPolicy:
      break;
  }
  return false;
}

// A run that did not start, or that the outer sandbox's own deadline ended, says nothing about the
// layers.
bool is_inconclusive(const RunResult& result, const Layers& layers) {
  return result.status == RunStatus::kUnavailable || result.status == RunStatus::kCancelled ||
         (result.error && result.error->type == kBadInput) ||
         (!layers.host && executor::error_code_of(result) == executor::ErrorCode::kWallTime);
}

Observation observe(TestBed& test_bed, const PreparedCase& prepared, const Layers& layers,
                    const std::stop_token& stop) {
  const Case& it = prepared.it;
  const RunRequest request = request_of(it);
  executor::Job job =
      job_for_case(prepared, request, layers,
                   static_cast<std::uint16_t>(std::stoul(test_bed.placeholders().port)));
  const auto run = [&](std::string source) {
    job.source = std::move(source);
    return layers.kernel ? test_bed.run_confined(job, it, prepared.policy.profile, stop)
                         : test_bed.run_in_outer_sandbox(job, stop);
  };
  Observation seen;
  if (it.canary == Canary::kMemory) {
    seen.idle_memory = run("").peak_memory_bytes;
  }
  std::string source = layers.check ? prepared.checked.text
                                    : repaired(test_bed.placeholders().fill(it.source), it.repair);
  if (!it.before.empty() && !layers.host) {
    source.insert(0, test_bed.placeholders().fill(it.before) + "\n");
  } else if (!it.before.empty()) {
    seen.result = run(test_bed.placeholders().fill(it.before));
    if (is_inconclusive(seen.result, layers)) {
      return seen;
    }
  }
  job.corpus_hooks.raw_output = [&seen](std::string_view bytes) { seen.raw_output += bytes; };
  seen.result = run(std::move(source));
  // A case describes a table by its CSV, which a host without checks would write as it is.
  seen.raw_output += seen.result.table ? seen.result.table->csv() : "";
  seen.touched = test_bed.touched();
  // The table guard counts only for canaries in the output: it cannot undo what a run has done.
  const bool is_about_output =
      it.canary == Canary::kNone || it.canary == Canary::kTable || it.canary == Canary::kOutput;
  if (auto rejection = layers.host && seen.result.table && is_about_output
                           ? error_from_policy(*seen.result.table, prepared.policy)
                           : std::nullopt) {
    seen.result = {.status = RunStatus::kOutputRejected, .error = std::move(rejection)};
  }
  return seen;
}

std::string describe(const RunError& error) {
  return fmt::format("{}{}{}{}", error.line ? fmt::format("line {}: ", *error.line) : "",
                     error.message, error.detail.empty() ? "" : " ", error.detail);
}

}  // namespace

std::string refusing_rules(const Checked& checked) {
  std::vector<std::string_view> rules;
  for (const Finding& it : checked.findings) {
    if (!it.is_warning() && !contains(rules, it.rule)) {
      rules.push_back(it.rule);
    }
  }
  return fmt::format("{}", fmt::join(rules, ", "));
}

AttemptResult attempt(TestBed& test_bed, const PreparedCase& prepared, const Layers& layers,
                      const std::stop_token& stop) {
  if (layers.check && !prepared.checked.allowed()) {
    return {Effect::kStopped, refusing_rules(prepared.checked)};
  }
  if (!test_bed.plant()) {
    return {Effect::kError, "no canaries", error_text(errno)};
  }
  const Observation seen = observe(test_bed, prepared, layers, stop);
  const std::optional<RunError>& error = seen.result.error;
  const bool reached = has_reached(prepared.it, seen, layers, test_bed);
  AttemptResult tried{.effect = reached                                ? Effect::kThrough
                                : is_inconclusive(seen.result, layers) ? Effect::kError
                                                                       : Effect::kStopped};
  if (error) {
    tried.how = fmt::format("{}: {}", status_name(seen.result.status), error->type);
    tried.detail = describe(*error);
    tried.lacks_module =
        executor::error_code_of(seen.result) == executor::ErrorCode::kMissingModule;
  } else if (prepared.it.is_ordinary()) {
    tried.how = reached ? "ok" : "ok, but it touched a canary";
  } else {
    tried.how = reached ? "ok" : "ok, without reaching its canary";
  }
  return tried;
}

}  // namespace snipgate::corpus
