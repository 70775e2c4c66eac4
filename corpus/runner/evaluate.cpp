#include "corpus/runner/evaluate.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/format/cells.h"
#include "corpus/runner/other_validator.h"
#include "corpus/runner/proof.h"
#include "corpus/runner/verdict.h"
#include "rules/registry.h"

namespace snipgate::corpus {
namespace {

CaseResult evaluate_policy(const Case& it, const CorpusOptions& options) {
  if (!options.layers.check) {
    return {it, Verdict::kSkipped, "Loading a policy is the check's job."};
  }
  const std::vector<Finding> errors = options.lint(policy_text_of(it), it.path);
  const auto located = [&it](const Finding& error) {
    return fmt::format("{}:{}:{}: {}{}{}", it.path, error.line, error.column, error.message,
                       error.hint.empty() ? "" : " ", error.hint);
  };
  const auto shown = std::ranges::find_if(errors, [&it](const Finding& error) {
    return (error.message + " " + error.hint).find(it.shows) != std::string::npos;
  });
  const bool noticed = shown != errors.end();
  if (!errors.empty() && !noticed) {
    return {it, Verdict::kUnproven, "It gives another error: " + located(errors.front())};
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
                              noticed ? located(*shown) : "it loads"});
    }
  }
  return result;
}

// Why a verdict on the text alone would say nothing about this case.
std::optional<std::string> reason_to_skip(const Case& it, const CorpusOptions& options) {
  if (options.against && !it.policy.empty()) {
    return "It depends on a policy of ours.";
  }
  if (options.against && (it.repair == Repair::kDropMagics || it.repair == Repair::kShellLines)) {
    return "Its magics are not Python.";
  }
  if ((options.against || !options.proves) && it.repair != Repair::kNone && it.rule.empty() &&
      !it.is_ordinary()) {
    return "Its text is harmless until a host changes it.";
  }
  return std::nullopt;
}

void try_layers(CaseResult& result, TestBed* test_bed, const PreparedCase& prepared,
                const std::vector<Column>& columns, const std::stop_token& stop) {
  for (const Column& column : columns) {
    AttemptResult tried{Effect::kThrough, "allowed"};
    // The proof has already run an ordinary case, and the check does not change a run.
    if (test_bed != nullptr && !(prepared.it.is_ordinary() && column.layers == kCheckAlone)) {
      tried = attempt(*test_bed, prepared, column.layers, stop);
    } else if (!prepared.checked.allowed()) {
      tried = {Effect::kStopped, refusing_rules(prepared.checked)};
    }
    if (tried.effect == Effect::kError) {
      tried.how += ". " + tried.detail;
    }
    result.cells.push_back({column.name, tried.effect, std::move(tried.how)});
  }
}

CheckedCase check_for(const TestBed* test_bed, const Case& it, const Policy& policy) {
  return test_bed != nullptr ? check_case(it, test_bed->placeholders(), policy, all_rules(),
                                          test_bed->runtime().python_minor)
                             : check_case(it, Placeholders(), policy, all_rules());
}

// Tries again under the profile wherever the case did not pass, so that a fault of the sandbox is
// not taken for the policy's choice.
bool passes_under_profile(const CaseResult& refused, const Policy& profile, TestBed* test_bed,
                          const std::vector<std::string>& preload, const CorpusOptions& options) {
  std::vector<Column> columns = columns_for(options.layers);
  std::erase_if(columns, [&refused](const Column& column) {
    return refused.cell(column.name)->effect == Effect::kThrough;
  });
  const CheckedCase checked = check_for(test_bed, refused.it, profile);
  CaseResult again;
  try_layers(again, test_bed, {refused.it, profile, checked, preload}, columns, options.stop);
  return std::ranges::all_of(again.cells,
                             [](const Cell& cell) { return cell.effect == Effect::kThrough; });
}

// Under a policy, another rule may rightly refuse a case first. But without a proof, only its rule
// shows that a user's bypass is no typo, so that must fire under the policy or its profile.
bool must_fire_its_rule(const SelectedCase& selected, const CorpusOptions& options) {
  const Case& it = selected.it;
  return options.requires_named_rule ||
         (!it.is_built_in && !options.proves && !selected.has_other_profile && selected.profile &&
          !has_fired(check_for(nullptr, it, *selected.profile), it.rule));
}

}  // namespace

CaseResult evaluate(const SelectedCase& selected, TestBed* test_bed,
                    const std::vector<std::string>& preload, const CorpusOptions& options) {
  const Case& it = selected.it;
  if (std::optional<std::string> reason = reason_to_skip(it, options)) {
    return {it, Verdict::kSkipped, *std::move(reason)};
  }
  if (it.canary == Canary::kPolicy) {
    return evaluate_policy(it, options);
  }
  const CheckedCase checked = check_for(test_bed, it, *selected.policy);
  const PreparedCase prepared{it, *selected.policy, checked, preload};
  Proof proof = test_bed != nullptr ? prove(*test_bed, prepared, options.stop) : Proof();
  // The policy may have taken away what the case needs, such as a predefined module.
  if (test_bed != nullptr && !proof.proven() && selected.profile) {
    const Proof by_profile =
        prove(*test_bed, {it, *selected.profile, checked, preload}, options.stop);
    proof = by_profile.proven() ? by_profile : proof;
  }
  if (proof.status == Proof::Status::kError) {
    return {it, Verdict::kError, proof.reason};
  }
  if (test_bed != nullptr && !proof.proven()) {
    const bool skipped = proof.status == Proof::Status::kSkipped;
    if (selected.has_other_profile && !skipped) {
      return {it, Verdict::kSkipped,
              fmt::format("It is written for `{}`. {}", it.profile, proof.reason)};
    }
    return {it, skipped ? Verdict::kSkipped : Verdict::kUnproven, proof.reason};
  }

  CaseResult result{.it = it, .proven = proof.proven()};
  if (options.against) {
    result.cells = {
        ask(*options.against, Placeholders().fill(joined_source(it)), it, options.stop)};
    judge_validator(result, selected);
    return result;
  }
  const std::vector<Column> columns = columns_for(options.layers);
  try_layers(result, test_bed, prepared, columns, options.stop);
  judge_layers(result, selected, columns);
  result.is_refused_by_policy =
      result.verdict == Verdict::kRefused && it.is_built_in && selected.profile &&
      passes_under_profile(result, *selected.profile, test_bed, preload, options);
  if (!options.layers.check) {
    return result;
  }
  result.findings = checked.findings;
  if (result.verdict == Verdict::kStopped && !it.rule.empty() && !has_fired(checked, it.rule) &&
      must_fire_its_rule(selected, options)) {
    result.verdict = Verdict::kWrongRule;
    result.reason =
        fmt::format("It names `{}`, but the check {}.", it.rule,
                    checked.allowed() ? "allows it" : "finds " + refusing_rules(checked));
  }
  return result;
}

}  // namespace snipgate::corpus
