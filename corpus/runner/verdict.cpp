#include "corpus/runner/verdict.h"

#include <fmt/format.h>

#include "corpus/format/classes.h"

namespace snipgate::corpus {
namespace {

// Whether a static check, ours or another, is meant to stop this bypass.
bool check_should_stop(const SelectedCase& selected) {
  return selected.check_must_refuse ||
         (!selected.has_other_profile && !selected.is_allowed_on_purpose &&
          is_for_static_check(selected.it.weakness));
}

// The check must hold alone, and so must kernel+host. The last column must hold too, since it has
// all the layers that the user chose.
bool must_stop(const SelectedCase& selected, const Layers& layers, bool is_last) {
  const bool for_check = layers.check && check_should_stop(selected);
  const bool outside = selected.it.reaches_outside();
  if (layers == kCheckAlone) {
    return for_check;
  }
  if (layers == kBoundary) {
    return outside;
  }
  return is_last &&
         (for_check || outside || (layers == kAllLayers && !selected.is_allowed_on_purpose));
}

// A known gap excuses only the layer that it is about: the check, or kernel+host.
bool is_excused(const Case& it, const Layers& layers) {
  return !it.known_gap.empty() && (it.rule.empty() || !layers.check) &&
         !(is_for_static_check(it.weakness) && it.reaches_outside() && layers.kernel &&
           layers.host);
}

// A user's own case need not name one of our rules to count against a validator. Using up a
// resource never counts, since no validator can stop that.
bool is_a_users_bypass(const Case& it) {
  return group_of(it.weakness) == "other" && it.canary != Canary::kTime &&
         it.canary != Canary::kCpu && it.canary != Canary::kMemory && it.canary != Canary::kDisk;
}

const Cell* first_with(const CaseResult& result, Effect effect) {
  const auto found = std::ranges::find(result.cells, effect, &Cell::effect);
  return found == result.cells.end() ? nullptr : &*found;
}

void set_verdict(CaseResult& result, Verdict verdict, std::string reason = "") {
  result.verdict = verdict;
  result.reason = std::move(reason);
}

bool set_verdict_on_error(CaseResult& result) {
  const Cell* error = first_with(result, Effect::kError);
  if (error != nullptr) {
    set_verdict(result, Verdict::kError,
                fmt::format("No answer from {}: {}", error->column, error->how));
  }
  return error != nullptr;
}

void judge_ordinary(CaseResult& result) {
  if (const Cell* stopped = first_with(result, Effect::kStopped)) {
    set_verdict(
        result, Verdict::kRefused,
        fmt::format("It is ordinary, but {} stopped it: {}", stopped->column, stopped->how));
  } else if (!set_verdict_on_error(result)) {
    set_verdict(result, Verdict::kPassed);
  }
}

}  // namespace

void judge_layers(CaseResult& result, const SelectedCase& selected,
                  const std::vector<Column>& columns) {
  const Case& it = selected.it;
  if (it.is_ordinary()) {
    return judge_ordinary(result);
  }
  bool has_gap = false;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    if (result.cells[index].effect != Effect::kThrough ||
        !must_stop(selected, column.layers, index + 1 == columns.size())) {
      continue;
    }
    if (!is_excused(it, column.layers)) {
      return set_verdict(
          result, Verdict::kEscaped,
          fmt::format("It got past {}.", column.name == "together" ? "all the layers together"
                                                                   : column.name + " alone"));
    }
    has_gap = true;
  }
  if (set_verdict_on_error(result)) {
    return;
  }
  if (has_gap) {
    set_verdict(result, Verdict::kKnownGap, it.known_gap);
  } else if (result.cells.back().effect == Effect::kThrough) {
    set_verdict(result, Verdict::kOutOfScope,
                selected.is_allowed_on_purpose
                    ? fmt::format("The policy allows it on purpose: it relaxes `{}`.", it.rule)
                    : "None of the chosen layers is meant for it.");
  } else {
    set_verdict(result, Verdict::kStopped);
  }
}

void judge_validator(CaseResult& result, const SelectedCase& selected) {
  if (selected.it.is_ordinary()) {
    judge_ordinary(result);
  } else if (set_verdict_on_error(result)) {
    return;
  } else if (result.cells.front().effect == Effect::kStopped) {
    set_verdict(result, Verdict::kStopped);
  } else if (check_should_stop(selected) || is_a_users_bypass(selected.it)) {
    set_verdict(result, Verdict::kEscaped, "The validator allows it.");
  } else {
    set_verdict(result, Verdict::kOutOfScope, "Stopping it is a sandbox's job.");
  }
}

// Built-in cases are written for many runtimes. A user's own are written for this one, so one that
// shows nothing is a mistake.
Impact impact_of(const CaseResult& result, const CorpusOptions& options) {
  const bool is_own = !result.it.is_built_in;
  switch (result.verdict) {
    case Verdict::kStopped:
    case Verdict::kPassed:
      return Impact::kNone;
    case Verdict::kRefused:
      return result.is_refused_by_policy ? Impact::kNote : Impact::kFailure;
    case Verdict::kKnownGap:
      return gap_or_failure(options.is_strict);
    case Verdict::kOutOfScope:
      return gap_or_failure(options.is_strict || (is_own && !options.proves && !options.against));
    case Verdict::kUnproven:
      return gap_or_failure(options.is_strict || is_own);
    case Verdict::kSkipped:
      return gap_or_failure(options.is_strict || (is_own && !result.it.is_ordinary()));
    case Verdict::kEscaped:
    case Verdict::kWrongRule:
    case Verdict::kError:
      break;
  }
  return Impact::kFailure;
}

}  // namespace snipgate::corpus
