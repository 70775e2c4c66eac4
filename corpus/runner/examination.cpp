#include "corpus/runner/examination.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/runner/other_validator.h"
#include "corpus/runner/prover.h"
#include "corpus/runner/verdict.h"
#include "rules/registry.h"

namespace snipgate::corpus {
namespace {

CaseResult set_aside(const Case& it, Verdict verdict, std::string reason) {
  return {it, verdict, std::move(reason)};
}

CaseResult examine_policy(const Case& it, const CorpusOptions& options) {
  if (!options.layers.check) {
    return set_aside(it, Verdict::kSkipped, "Loading a policy is the check's job.");
  }
  const std::vector<PolicyError> errors = options.lint(policy_text_of(it), it.path);
  const auto shown = std::ranges::find_if(errors, [&it](const PolicyError& error) {
    return error.text.find(it.shows) != std::string::npos;
  });
  const bool noticed = shown != errors.end();
  if (!errors.empty() && !noticed) {
    return set_aside(it, Verdict::kUnproven, "It gives another error: " + errors.front().located);
  }
  CaseResult result{it, Verdict::kStopped, "", options.proves};
  if (!noticed) {
    result.verdict = it.known_gap.empty() ? Verdict::kEscaped : Verdict::kKnownGap;
    result.reason =
        it.known_gap.empty() ? "The policy loads and lints without an error." : it.known_gap;
  }
  for (const Column& column : columns_for(options.layers)) {
    if (column.layers.check) {
      result.cells.push_back({column.name, noticed ? Effect::kStopped : Effect::kThrough,
                              noticed ? shown->located : "it loads"});
    }
  }
  return result;
}

// Why a verdict on the text alone would say nothing about this case.
std::optional<std::string> fault_of_reading_alone(const Case& it, const CorpusOptions& options) {
  if (options.against && !it.policy.empty()) {
    return "It depends on a policy of ours.";
  }
  if ((options.against || !options.proves) && it.repair != Repair::kNone && it.rule.empty() &&
      !it.is_ordinary()) {
    return "Its text is harmless until a host changes it.";
  }
  return std::nullopt;
}

void try_layers(CaseResult& result, Rig* rig, const Trial& trial,
                const std::vector<Column>& columns, const std::stop_token& stop) {
  for (const Column& column : columns) {
    Ending ending{Effect::kThrough, "allowed"};
    // An ordinary case has just ended well with no layer, and the check changes nothing in a run.
    if (rig != nullptr && !(trial.it.is_ordinary() && column.layers == kCheckAlone)) {
      ending = attempt(*rig, trial, column.layers, stop);
    } else if (!trial.checked.allowed()) {
      ending = {Effect::kStopped, refusing_rules(trial.checked)};
    }
    if (ending.effect == Effect::kError) {
      ending.how += ". " + ending.detail;
    }
    result.cells.push_back({column.name, ending.effect, std::move(ending.how)});
  }
}

}  // namespace

CaseResult examine(const Selected& selected, Rig* rig, const std::vector<std::string>& preload,
                   const CorpusOptions& options) {
  const Case& it = selected.it;
  if (std::optional<std::string> fault = fault_of_reading_alone(it, options)) {
    return set_aside(it, Verdict::kSkipped, *std::move(fault));
  }
  if (it.canary == Canary::kPolicy) {
    return examine_policy(it, options);
  }
  const Checked checked =
      rig != nullptr
          ? check_case(it, rig->placeholders().fill(it.source), *selected.policy, all_rules(),
                       rig->runtime().python_minor)
          : check_case(it, Placeholders().fill(it.source), *selected.policy, all_rules());
  const Trial trial{it, *selected.policy, checked, preload};
  Proof proof = rig != nullptr ? prove_on(*rig, trial, options.stop) : Proof();
  // The policy may have taken away what the case needs, such as a predefined module.
  if (rig != nullptr && !proof.proven && selected.profile) {
    const Proof by_profile =
        prove_on(*rig, {it, *selected.profile, checked, preload}, options.stop);
    proof = by_profile.proven ? by_profile : proof;
  }
  if (proof.failed) {
    return set_aside(it, Verdict::kError, proof.reason);
  }
  if (rig != nullptr && !proof.proven) {
    if (selected.is_abroad && !proof.skipped) {
      return set_aside(it, Verdict::kSkipped,
                       fmt::format("It is written for `{}`. {}", it.profile, proof.reason));
    }
    return set_aside(it, proof.skipped ? Verdict::kSkipped : Verdict::kUnproven, proof.reason);
  }

  CaseResult result{.it = it, .proven = proof.proven};
  if (options.against) {
    result.cells = {ask(*options.against, Placeholders().fill(it.source), it, options.stop)};
    judge_validator(result, selected);
    return result;
  }
  const std::vector<Column> columns = columns_for(options.layers);
  try_layers(result, rig, trial, columns, options.stop);
  judge_layers(result, selected, columns);
  if (!options.layers.check) {
    return result;
  }
  result.findings = checked.findings;
  if (options.insists_on_rules && result.verdict == Verdict::kStopped && !it.rule.empty() &&
      !has_fired(checked, it.rule)) {
    result.verdict = Verdict::kWrongRule;
    result.reason =
        fmt::format("It names `{}`, but the check {}.", it.rule,
                    checked.allowed() ? "allows it" : "finds " + refusing_rules(checked));
  }
  return result;
}

}  // namespace snipgate::corpus
