// Compares the verdicts of both policies on the built-in corpus and on the team's snippets.
#include <fmt/format.h>

#include <set>
#include <utility>

#include "analyzer/policy/digest.h"
#include "api/render/wording.h"
#include "corpus/format/case_reader.h"
#include "corpus/format/cells.h"
#include "corpus/format/selection.h"
#include "review/diff/report.h"
#include "rules/registry.h"

namespace snipgate::diff {
namespace {

// Adds a change if the witness goes in a direction that the comparison of the settings missed.
void add_if_unexplained(Comparison& comparison, const std::string& name, Witness witness) {
  const Direction way = witness.newly_allowed ? Direction::kLooser : Direction::kStricter;
  if (includes(comparison.verdict(), way)) {
    return;
  }
  Change change{"replay", name,
                fmt::format("{} {}, which no single key accounts for", name,
                            witness.newly_allowed ? "now passes" : "is now refused"),
                way, Affects::kCheck};
  change.file = comparison.after.file;
  change.witnesses.push_back(std::move(witness));
  comparison.changes.insert(comparison.changes.begin(), std::move(change));
}

std::optional<std::string> replay_cases(Comparison& comparison) {
  const auto cases = corpus::built_in_cases();
  if (!cases) {
    return cases.error();
  }
  for (const corpus::Case& it : *cases) {
    if (!it.policy.empty()) {
      continue;
    }
    comparison.bypasses_tried += it.is_ordinary() ? 0 : 1;
    if (comparison.before.policy->digest == comparison.after.policy->digest) {
      continue;
    }
    const corpus::Placeholders unreal;
    const auto was = errors_in(check_case(it, unreal, *comparison.before.policy, all_rules()));
    const auto is = errors_in(check_case(it, unreal, *comparison.after.policy, all_rules()));
    if (was.empty() == is.empty()) {
      continue;
    }
    const Finding& finding = is.empty() ? was.front() : is.front();
    if (is.empty() && !it.is_ordinary()) {
      comparison.bypasses.push_back({it.id, it.cause, finding.rule});
    }
    Witness witness{unreal.fill(listing_of(it)), check_options_for(it).inputs, is.empty(),
                    finding.rule, finding.message};
    add_if_unexplained(comparison, "the case " + it.id, std::move(witness));
  }
  return std::nullopt;
}

CorpusGaps& gaps_in(Comparison& comparison) {
  return comparison.corpus ? *comparison.corpus : comparison.corpus.emplace();
}

void add_refused_by_both(CorpusGaps& gaps, const std::vector<Finding>& errors) {
  ++gaps.refused_by_both;
  std::set<std::string_view> seen;
  for (const Finding& error : errors) {
    gaps.rules[error.rule] += seen.insert(error.rule).second ? 1 : 0;
  }
}

}  // namespace

tl::expected<Comparison, std::string> comparison_of(Side before, Side after) {
  Comparison comparison{.before = std::move(before), .after = std::move(after)};
  comparison.changes = compare(comparison.before, comparison.after);
  find_origins(comparison.after, comparison.changes);
  find_witnesses(*comparison.before.policy, *comparison.after.policy, comparison.changes);
  if (std::optional<std::string> error = replay_cases(comparison)) {
    return tl::make_unexpected(*std::move(error));
  }
  return comparison;
}

void add_snippet(Comparison& comparison, const std::string& name, const CheckedPart& before,
                 const CheckedPart& after, const std::vector<std::string>& inputs) {
  CorpusGaps& gaps = gaps_in(comparison);
  if (outcome_of(after) == PartOutcome::kBroken) {
    const Finding& it = after.findings.front();
    return add_unread(comparison, {after.path, fmt::format("{}:{}:{}: {}", after.path, it.line,
                                                           it.column, it.message)});
  }
  if (outcome_of(after) == PartOutcome::kNoCode) {
    ++gaps.without_code;
    return;
  }
  ++comparison.snippets_tried;
  if (before.allowed && after.allowed) {
    return;
  }
  std::vector<Finding> errors = (after.allowed ? before : after).findings;
  std::erase_if(errors,
                [](const Finding& it) { return it.is_warning() || it.rule == "counter-example"; });
  if (!before.allowed && !after.allowed) {
    return add_refused_by_both(gaps, errors);
  }
  // Git may change the line ends between a developer's machine and CI.
  std::string text = after.code;
  std::erase(text, '\r');
  add_if_unexplained(
      comparison, name,
      {after.code, inputs, after.allowed, errors.front().rule, errors.front().message});
  comparison.changed_snippets.push_back(
      {after.path, name, digest_of({text}), after.allowed, std::move(errors), {}, after.line});
}

void add_unread(Comparison& comparison, UnreadInput input) {
  constexpr std::size_t kMostListedUnread = 100;
  CorpusGaps& gaps = gaps_in(comparison);
  if (++gaps.unread_count <= kMostListedUnread) {
    gaps.unread.push_back(std::move(input));
  }
}

std::vector<std::string> Comparison::corpus_failures() const {
  std::vector<std::string> failures;
  if (!corpus) {
    return failures;
  }
  if (corpus->unread_count > 0) {
    failures.push_back(
        fmt::format("{} of your files or lines could not be read.", corpus->unread_count));
  }
  if (!corpus->left_out.unchecked_calls.empty()) {
    failures.emplace_back(
        "Some calls of tools were not checked, so both policies refuse their outputs.");
  }
  if (snippets_tried == 0) {
    failures.emplace_back("No code was found in your files, so they prove nothing.");
  } else if (corpus->refused_by_both == snippets_tried) {
    failures.push_back(fmt::format(
        "Both policies refuse everything in your corpus ({}), so it proves nothing.{}",
        counted(snippets_tried, "snippet"),
        corpus->rules.contains("undefined-name") ? " `--input NAME` declares a variable." : ""));
  }
  return failures;
}

}  // namespace snipgate::diff
