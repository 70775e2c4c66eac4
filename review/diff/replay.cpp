// Checks the built-in corpus and the user's snippets under both policies.
#include <fmt/format.h>

#include <utility>

#include "analyzer/policy/digest.h"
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

void replay_snippet(Comparison& comparison, const std::string& path, const std::string& name,
                    std::string_view source, const std::vector<std::string>& inputs) {
  ++comparison.snippets_tried;
  const auto was = errors_in(check(source, *comparison.before.policy, all_rules(), {inputs}));
  const auto is = errors_in(check(source, *comparison.after.policy, all_rules(), {inputs}));
  if (was.empty() == is.empty()) {
    return;
  }
  // Git may change the line ends between a developer's machine and CI.
  std::string text(source);
  std::erase(text, '\r');
  const ChangedSnippet& snippet = comparison.changed_snippets.emplace_back(
      ChangedSnippet{path, name, digest_of({text}), is.empty(), is.empty() ? was : is});
  add_if_unexplained(comparison, name,
                     {std::string(source), inputs, is.empty(), snippet.findings.front().rule,
                      snippet.findings.front().message});
}

}  // namespace snipgate::diff
