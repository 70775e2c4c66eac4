#include "corpus/rewriter/fuzz_case.h"

#include <algorithm>
#include <array>

#include "base/contains.h"
#include "corpus/rewriter/placeholder_numbers.h"

namespace snipgate::corpus::rewriter {
namespace {

// The text outgrew the policy, or is no longer Python.
constexpr auto kReadingRules = std::to_array<std::string_view>(
    {"source-size", "deep-nesting", "syntax-error", "newer-syntax"});
// A rewrite alone can trigger these, so they do not count as stopping a bypass.
constexpr auto kIncidentalRules = std::to_array<std::string_view>(
    {"source-encoding", "markdown-fence", "analysis-limit", "missing-df", "undefined-name",
     "literal-data", "ignored-input"});

// Whether the rewrite itself rightly causes the finding. A constant in a container counts towards
// the caps on literals, and cutting a string makes new words.
bool is_caused_by(const Form& form, std::string_view rule) {
  return (rule == "literal-data" && form.harmless > Harmless::kAsBlock) ||
         (rule == "text-pattern" && form.place == Place::kString);
}

// Most rules refuse what they cannot resolve, and must withstand every form. The others need only
// withstand the forms that their pages promise to follow.
Harmless strongest_forms_for(const Case& it, std::span<const Rule> rules) {
  if (std::ranges::any_of(rules,
                          [&it](const Rule& rule) { return rule.quality && rule.id == it.rule; })) {
    return Harmless::kAsBlock;
  }
  const bool follows_only = it.rule == "unsafe-path" || it.rule == "unlisted-domain" ||
                            (it.rule == "library-store" && !it.reaches_outside());
  return it.is_ordinary() || follows_only ? Harmless::kOnData : Harmless::kNever;
}

}  // namespace

FuzzCase::FuzzCase(const SelectedCase& selected, std::span<const Rule> rules)
    : selected_(&selected),
      rules_(rules),
      original_(check_variant(with_placeholder_numbers(it().source), {})) {
  const Harmless strongest = strongest_forms_for(it(), rules);
  const bool is_parsed = parse_variant(original_).is_parsed();
  for (const Form& form : all_forms()) {
    if (form.harmless <= strongest && permits_form(policy(), form) &&
        (is_parsed || form.place == Place::kWholeText)) {
      forms_.push_back(&form);
    }
  }
}

bool FuzzCase::can_fuzz(const SelectedCase& selected) {
  const Case& it = selected.it;
  return (it.is_ordinary() ? it.known_gap.empty() : selected.check_must_refuse) &&
         it.canary != Canary::kPolicy && it.repair == Repair::kNone &&
         with_placeholders(with_placeholder_numbers(it.source)) == it.source;
}

std::optional<Variant> FuzzCase::apply(const Variant& from, const ParsedSnippet& snippet,
                                       const Step& step) const {
  std::optional<std::string> text = rewrite(snippet, step, {it().is_ordinary(), from.lines});
  if (!text) {
    return std::nullopt;
  }
  std::vector<Step> steps = from.steps;
  steps.push_back(step);
  return check_variant(*std::move(text), std::move(steps));
}

Variant FuzzCase::check_variant(std::string text, std::vector<Step> steps) const {
  const Checked checked =
      check_case(it(), Placeholders().fill(with_placeholders(text)), policy(), rules_);
  const Form* last = steps.empty() ? nullptr : steps.back().form;
  Variant variant{std::move(text), std::move(steps)};
  std::string_view incidental_rule;
  for (const Finding& finding : checked.findings) {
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
  return variant;
}

Case FuzzCase::as_case(const Variant& variant) const {
  Case rewritten = it();
  rewritten.source = with_placeholders(variant.text);
  return rewritten;
}

}  // namespace snipgate::corpus::rewriter
