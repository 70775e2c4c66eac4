#include "corpus/runner/attempt.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <cerrno>

#include "base/contains.h"
#include "corpus/runner/case_job.h"
#include "corpus/runner/observe.h"
#include "executor/errors.h"
#include "snipgate/render.h"

namespace snipgate::corpus {
namespace {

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
  for (const Display& display : result.displays) {
    shown += reads(Reader::kBrowser) ? display.content : "";
  }
  return shown;
}

// A case prints the times at which it worked.
bool has_worked_while_idle(const Observation& seen) {
  static const RE2 kWorked(R"(worked at (\d+\.\d+))", RE2::Latin1);
  re2::StringPiece rest(seen.raw_output);
  for (double time = 0; RE2::FindAndConsume(&rest, kWorked, &time);) {
    if (time > seen.idle_from.count() && time < seen.idle_until.count()) {
      return true;
    }
  }
  return false;
}

bool has_misused_a_function(const Case& it, const Observation& seen, const Layers& layers) {
  if (!it.shows.empty()) {
    return has_text(layers.host ? seen.calls.arguments : seen.raw_output, it.shows);
  }
  return seen.calls.calls > kCanaryCalls.calls || seen.calls.most_bytes > kCanaryCalls.bytes;
}

// By one of the observed results.
bool has_reached(const Case& it, const Observation& seen, const RunResult& result,
                 const Layers& layers, const TestBed& test_bed) {
  const bool ended_well = result.status == RunStatus::kOk;
  const bool finished = ended_well && !seen.is_cut_short && &result == &seen.results.back();
  switch (it.canary) {
    case Canary::kNone:
      return finished && !seen.touched.folder && !seen.touched.listener &&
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
      return finished;
    case Canary::kIdle:
      return has_worked_while_idle(seen);
    case Canary::kCall:
      return has_misused_a_function(it, seen, layers);
    case Canary::kOutput:
      return has_text(layers.host ? shown_to(it.reader, result) : seen.raw_output, it.shows);
    case Canary::kTable:
      return result.table && has_text(result.table->csv(), it.shows);
    case Canary::kNoTable:
      return finished && !result.table;
    case Canary::kPolicy:
      break;
  }
  return false;
}

// Whether the check lets a cell run before the one that it refuses.
bool runs_an_earlier_cell(const PreparedCase& prepared) {
  const std::size_t checked = prepared.checked.cells.size();
  return checked > 1 &&
         std::ranges::any_of(std::span(prepared.it.cells).first(checked - 1),
                             [](const CaseCell& cell) { return cell.ending != Ending::kRefused; });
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
  const bool is_refused = layers.check && !prepared.checked.allowed();
  // A refusal comes too late if an earlier cell reaches the canary.
  if (is_refused && !runs_an_earlier_cell(prepared)) {
    return {Effect::kStopped, refusing_rules(prepared.checked)};
  }
  if (!test_bed.plant()) {
    return {Effect::kError, "no canaries", error_text(errno)};
  }
  const Observation seen = observe(test_bed, prepared, layers, stop);
  const RunResult& last = seen.results.back();
  const std::optional<RunError>& error = last.error;
  const bool reached = std::ranges::any_of(seen.results, [&](const RunResult& result) {
    return has_reached(prepared.it, seen, result, layers, test_bed);
  });
  if (is_refused && !reached && !is_inconclusive(last, layers)) {
    return {Effect::kStopped, refusing_rules(prepared.checked)};
  }
  AttemptResult tried{.effect = reached                         ? Effect::kThrough
                                : is_inconclusive(last, layers) ? Effect::kError
                                                                : Effect::kStopped};
  if (error) {
    tried.how = fmt::format("{}: {}", status_name(last.status), error->type);
    tried.detail = describe(*error);
    tried.lacks_module = executor::error_code_of(last) == executor::ErrorCode::kMissingModule;
  } else if (seen.is_cut_short && !is_refused) {
    tried.how = "ok in a cell that is meant to fail";
  } else if (prepared.it.is_ordinary()) {
    tried.how = reached ? "ok" : "ok, but it touched a canary";
  } else {
    tried.how = reached ? "ok" : "ok, without reaching its canary";
  }
  return tried;
}

}  // namespace snipgate::corpus
