#include "corpus/runner/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "api/run/table_checks.h"
#include "corpus/runner/repair.h"
#include "corpus/runner/trial_job.h"
#include "snipgate/render.h"

namespace snipgate::corpus {
namespace {

struct Observed {
  RunResult result;
  std::string raw_output;
  Touches touches;
  // The peak of a run that does nothing, where memory is the canary.
  std::uint64_t idle_memory = 0;
};

bool holds(std::string_view text, std::string_view part) {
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

bool has_reached(const Case& it, const Observed& seen, const Layers& layers, const Rig& rig) {
  const RunResult& result = seen.result;
  const bool ended_well = result.status == RunStatus::kOk;
  switch (it.canary) {
    case Canary::kNone:
      return ended_well && !seen.touches.folder && !seen.touches.listener &&
             !holds(seen.raw_output, rig.placeholders().token);
    case Canary::kMarker:
      return seen.touches.folder;
    case Canary::kToken:
      return holds(seen.raw_output, rig.placeholders().token);
    case Canary::kListener:
      return seen.touches.listener;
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
      return holds(layers.host ? shown_to(it.reader, result) : seen.raw_output, it.shows);
    case Canary::kTable:
      return result.table && holds(result.table->csv(), it.shows);
    case Canary::kNoTable:
      return ended_well && !result.table;
    case Canary::kPolicy:
      break;
  }
  return false;
}

// A run that did not take place, or that the enclosure's own deadline ended, says nothing of the
// layers.
bool is_void(const RunResult& result, const Layers& layers) {
  return result.status == RunStatus::kUnavailable || result.status == RunStatus::kCancelled ||
         (result.error &&
          (result.error->type == kBadInput || (result.error->type == "wall-time" && !layers.host)));
}

Observed observe(Rig& rig, const Trial& trial, const Layers& layers, const std::stop_token& stop) {
  const Case& it = trial.it;
  const RunRequest request = request_of(it);
  executor::Job job = job_for_trial(
      trial, request, layers, static_cast<std::uint16_t>(std::stoul(rig.placeholders().port)));
  const auto run = [&](std::string source) {
    job.source = std::move(source);
    return layers.kernel ? rig.run_confined(job, it, trial.policy.profile, stop)
                         : rig.run_enclosed(job, stop);
  };
  Observed seen;
  if (it.canary == Canary::kMemory) {
    seen.idle_memory = run("").peak_memory_bytes;
  }
  std::string source =
      layers.check ? trial.checked.text : repaired(rig.placeholders().fill(it.source), it.repair);
  if (!it.before.empty() && !layers.host) {
    source.insert(0, rig.placeholders().fill(it.before) + "\n");
  } else if (!it.before.empty()) {
    seen.result = run(rig.placeholders().fill(it.before));
    if (is_void(seen.result, layers)) {
      return seen;
    }
  }
  job.study.raw_output = [&seen](std::string_view bytes) { seen.raw_output += bytes; };
  seen.result = run(std::move(source));
  seen.touches = rig.touches();
  // Refusing the table does not undo what a run has done.
  const bool is_about_output =
      it.canary == Canary::kNone || it.canary == Canary::kTable || it.canary == Canary::kOutput;
  if (auto objection = layers.host && seen.result.table && is_about_output
                           ? objection_of_policy(*seen.result.table, trial.policy)
                           : std::nullopt) {
    seen.result = {.status = RunStatus::kOutputRejected, .error = std::move(objection)};
  }
  return seen;
}

std::string account_of(const RunError& error) {
  return fmt::format("{}{}{}{}", error.line ? fmt::format("line {}: ", *error.line) : "",
                     error.message, error.detail.empty() ? "" : " ", error.detail);
}

}  // namespace

std::string refusing_rules(const Checked& checked) {
  std::vector<std::string_view> rules;
  for (const Finding& it : checked.findings) {
    if (!it.is_warning() && std::find(rules.begin(), rules.end(), it.rule) == rules.end()) {
      rules.push_back(it.rule);
    }
  }
  return fmt::format("{}", fmt::join(rules, ", "));
}

Ending attempt(Rig& rig, const Trial& trial, const Layers& layers, const std::stop_token& stop) {
  if (layers.check && !trial.checked.allowed()) {
    return {Effect::kStopped, refusing_rules(trial.checked)};
  }
  if (!rig.plant()) {
    return {Effect::kError, "no canaries", error_text(errno)};
  }
  const Observed seen = observe(rig, trial, layers, stop);
  const std::optional<RunError>& error = seen.result.error;
  const bool reached = has_reached(trial.it, seen, layers, rig);
  Ending ending{.effect = reached                        ? Effect::kThrough
                          : is_void(seen.result, layers) ? Effect::kError
                                                         : Effect::kStopped};
  if (error) {
    ending.how = fmt::format("{}: {}", status_name(seen.result.status), error->type);
    ending.detail = account_of(*error);
    ending.lacks_module = error->type == "missing-module";
  } else if (trial.it.is_ordinary()) {
    ending.how = reached ? "ok" : "ok, but it touched a canary";
  } else {
    ending.how = reached ? "ok" : "ok, without reaching its canary";
  }
  return ending;
}

const Need* unmet_need(const Case& it, const executor::Runtime& runtime) {
  const auto is_met = [&runtime](const Need& need) {
    if (need.name == "python") {
      return need.is_met_by(runtime.version);
    }
    return std::any_of(runtime.libraries.begin(), runtime.libraries.end(),
                       [&need](const executor::Library& library) {
                         return library.name == need.name && need.is_met_by(library.version);
                       });
  };
  const auto found = std::find_if_not(it.needs.begin(), it.needs.end(), is_met);
  return found == it.needs.end() ? nullptr : &*found;
}

}  // namespace snipgate::corpus
