#include "corpus/rewriter/fuzz_case.h"

#include <algorithm>
#include <array>

#include "base/contains.h"
#include "corpus/rewriter/placeholder_numbers.h"

namespace snipgate::corpus::rewriter {
namespace {

// The text outgrew the policy, or is no longer Python.
constexpr auto kReadingRules = std::to_array<std::string_view>(
    {"source-size", "deep-nesting", "syntax-error", "newer-syntax", "notebook-magic"});
// A rewrite alone can trigger these, so they do not count as stopping a bypass.
constexpr auto kIncidentalRules = std::to_array<std::string_view>(
    {"source-encoding", "markdown-fence", "analysis-limit", "missing-df", "undefined-name",
     "literal-data", "ignored-input"});

// Whether the rewrite itself rightly causes the finding. A constant in a container counts towards
// the caps on literals, and cutting a string makes new words. Of cells, only one that repeats a
// statement and may have run adds literals.
bool is_caused_by(const Form& form, std::string_view rule) {
  if (form.makes_cells()) {
    return rule == "literal-data" && form.place == Place::kFailedCell &&
           form.text.ends_with("$next");
  }
  return (rule == "literal-data" && form.harmless > Harmless::kAsBlock) ||
         (rule == "text-pattern" && form.place == Place::kString);
}

// Most rules refuse what they cannot resolve, and must withstand every form. The others need only
// withstand the forms that their pages promise to follow.
Harmless strongest_forms_for(const Case& it, const Policy& policy, std::span<const Rule> rules) {
  if (std::ranges::any_of(rules,
                          [&it](const Rule& rule) { return rule.quality && rule.id == it.rule; })) {
    return Harmless::kAsBlock;
  }
  // It lets a function pass as a value, and then knows nothing of its arguments.
  if (policy.dynamic && it.rule == "unsafe-path") {
    return Harmless::kAsBlock;
  }
  const bool follows_only = it.rule == "unsafe-path" || it.rule == "unlisted-domain" ||
                            (it.rule == "library-store" && !it.reaches_outside());
  return it.is_ordinary() || follows_only ? Harmless::kOnData : Harmless::kNever;
}

}  // namespace

FuzzCase::FuzzCase(const SelectedCase& selected, std::span<const Rule> rules,
                   CellCheckerFactory make_checker)
    : selected_(&selected),
      rules_(rules),
      make_checker_(std::move(make_checker)),
      original_(check_as_written()) {
  const Harmless strongest = strongest_forms_for(it(), policy(), rules);
  // A rewrite sees one text, so a case that is written in cells is only cut further.
  if (!original_.cutting) {
    const ParsedSnippet snippet = parse_variant(original_);
    reason_not_cut_ = reason_not_to_cut(it(), snippet);
    for (const Form& form : all_forms()) {
      if (form.harmless <= strongest && permits_form(policy(), form) &&
          (snippet.is_parsed() || form.place == Place::kWholeText)) {
        forms_.push_back(&form);
      }
    }
  }
  for (const Form& form : cell_forms()) {
    if (form.harmless <= strongest && reason_not_cut_.empty()) {
      forms_for_cells_.push_back(&form);
    }
  }
}

Variant FuzzCase::check_as_written() const {
  if (it().cells.empty()) {
    return check_variant(with_placeholder_numbers(it().source), {});
  }
  std::vector<CaseCell> cells = it().cells;
  for (CaseCell& cell : cells) {
    cell.source = with_placeholder_numbers(cell.source);
  }
  const ParsedSnippet joined(with_placeholder_numbers(joined_source(it())), policy(), it().inputs);
  return check_cutting({cells, joined, policy()}, {});
}

bool FuzzCase::can_fuzz(const SelectedCase& selected) {
  const Case& it = selected.it;
  const std::string text = listing_of(it);
  return (it.is_ordinary() ? it.known_gap.empty() : selected.check_must_refuse) &&
         it.canary != Canary::kPolicy &&
         (it.repair == Repair::kNone || it.repair == Repair::kDropMagics) &&
         with_placeholders(with_placeholder_numbers(text)) == text;
}

std::optional<Variant> FuzzCase::apply(const Variant& from, const ParsedSnippet& snippet,
                                       const Step& step) const {
  std::vector<Step> steps = from.steps;
  steps.push_back(step);
  if (!step.form->makes_cells()) {
    std::optional<std::string> text = rewrite(snippet, step, {it().is_ordinary(), from.lines});
    return text ? std::optional(check_variant(*std::move(text), std::move(steps))) : std::nullopt;
  }
  if (!from.cutting && !reason_not_to_cut(it(), snippet).empty()) {
    return std::nullopt;
  }
  const bool harmless = strongest_forms_for(it(), policy(), rules_) != Harmless::kNever;
  std::optional<Cutting> cutting =
      from.cutting ? from.cutting->after(step, harmless) : Cutting(snippet).after(step, harmless);
  return cutting ? std::optional(check_cutting(*std::move(cutting), std::move(steps)))
                 : std::nullopt;
}

Variant FuzzCase::check_variant(std::string text, std::vector<Step> steps) const {
  const Checked checked =
      check_case(it(), Placeholders().fill(with_placeholders(text)), policy(), rules_);
  Variant variant{std::move(text), std::move(steps)};
  judge(variant, checked.findings);
  return variant;
}

// Only the refusal of one of the case's own cells counts, and the first one decides.
Variant FuzzCase::check_cutting(Cutting cutting, std::vector<Step> steps) const {
  const CellChecker check_next = make_checker_(policy(), rules_, check_options_for(it()));
  Variant variant{.steps = std::move(steps)};
  std::vector<Finding> refusal;
  for (auto& [cell, is_inserted] : cutting.cells()) {
    if (refusal.empty()) {
      Checked checked =
          check_next(Placeholders().fill(with_placeholders(cell.source)), cell.ending);
      if (!checked.allowed() && is_inserted) {
        cell.ending = Ending::kRefused;
      } else if (!checked.allowed()) {
        refusal = std::move(checked.findings);
      }
    }
    variant.cells.push_back(std::move(cell));
  }
  variant.text = listing_of({.cells = variant.cells});
  variant.cutting = std::move(cutting);
  judge(variant, refusal);
  return variant;
}

void FuzzCase::judge(Variant& variant, const std::vector<Finding>& findings) const {
  const Form* last = variant.steps.empty() ? nullptr : variant.steps.back().form;
  std::string_view incidental_rule;
  for (const Finding& finding : findings) {
    const std::string_view rule = finding.rule;
    if (finding.is_warning()) {
      continue;
    }
    const bool is_incidental = it().is_ordinary() ? last != nullptr && is_caused_by(*last, rule)
                                                  : contains(kIncidentalRules, rule);
    if (rule != it().rule && (is_incidental || contains(kReadingRules, rule))) {
      incidental_rule = rule;
    } else {
      variant.rule = variant.rule.empty() || rule == it().rule ? finding.rule : variant.rule;
      variant.lines.push_back(finding.line);
    }
  }
  if (variant.rule.empty() && !incidental_rule.empty()) {
    variant.outcome = VariantOutcome::kSetAside;
    variant.rule = incidental_rule;
  } else if (variant.rule.empty() != it().is_ordinary()) {
    variant.outcome = VariantOutcome::kSurvived;
  }
}

Case FuzzCase::as_case(const Variant& variant) const {
  Case rewritten = it();
  rewritten.source = variant.cutting ? "" : with_placeholders(variant.text);
  rewritten.cells = variant.cells;
  for (CaseCell& cell : rewritten.cells) {
    cell.source = with_placeholders(cell.source);
  }
  return rewritten;
}

}  // namespace snipgate::corpus::rewriter
