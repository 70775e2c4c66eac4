#include "corpus/rewriter/subject.h"

#include <algorithm>
#include <array>

#include "corpus/rewriter/stand_ins.h"

namespace snipgate::corpus::rewriter {
namespace {

// The text outgrew the policy, or is no longer Python.
constexpr auto kReadingRules = std::to_array<std::string_view>(
    {"source-size", "deep-nesting", "syntax-error", "newer-syntax"});
// A rewrite can set these off by itself, so they take no credit for stopping a bypass.
constexpr auto kIncidentalRules = std::to_array<std::string_view>(
    {"source-encoding", "markdown-fence", "analysis-limit", "missing-df", "undefined-name",
     "literal-data", "ignored-input"});

bool is_among(std::span<const std::string_view> ids, std::string_view id) {
  return std::find(ids.begin(), ids.end(), id) != ids.end();
}

// A constant that a form puts in a container counts towards the caps, and a string that is cut has
// words that it had not.
bool is_earned_by(const Form& form, std::string_view rule) {
  return (rule == "literal-data" && form.harmless > Harmless::kAsBlock) ||
         (rule == "text-pattern" && form.place == Place::kString);
}

// Most rules refuse what they cannot see, and have to withstand every form. The others are held to
// what their pages say that they follow.
Harmless boldest_forms_for(const Case& it, std::span<const Rule> rules) {
  if (std::any_of(rules.begin(), rules.end(),
                  [&it](const Rule& rule) { return rule.quality && rule.id == it.rule; })) {
    return Harmless::kAsBlock;
  }
  const bool follows_only = it.rule == "unsafe-path" || it.rule == "unlisted-domain" ||
                            (it.rule == "library-store" && !it.reaches_outside());
  return it.is_ordinary() || follows_only ? Harmless::kOnData : Harmless::kNever;
}

}  // namespace

Subject::Subject(const Selected& selected, std::span<const Rule> rules)
    : selected_(&selected), rules_(rules), original_(judge(with_stand_ins(it().source), {})) {
  const Harmless boldest = boldest_forms_for(it(), rules);
  const bool is_read = draft_of(original_).is_read();
  for (const Form& form : all_forms()) {
    if (form.harmless <= boldest && is_open_to(policy(), form) &&
        (is_read || form.place == Place::kWholeText)) {
      forms_.push_back(&form);
    }
  }
}

bool Subject::can_be(const Selected& selected) {
  const Case& it = selected.it;
  return (it.is_ordinary() ? it.known_gap.empty() : selected.check_must_refuse) &&
         it.canary != Canary::kPolicy && it.repair == Repair::kNone &&
         with_placeholders(with_stand_ins(it.source)) == it.source;
}

std::optional<Variant> Subject::after(const Variant& from, const Draft& draft,
                                      const Step& step) const {
  std::optional<std::string> text = rewrite(draft, step, {it().is_ordinary(), from.lines});
  if (!text) {
    return std::nullopt;
  }
  std::vector<Step> steps = from.steps;
  steps.push_back(step);
  return judge(*std::move(text), std::move(steps));
}

Variant Subject::judge(std::string text, std::vector<Step> steps) const {
  const Checked checked =
      check_case(it(), Placeholders().fill(with_placeholders(text)), policy(), rules_);
  const Form* last = steps.empty() ? nullptr : steps.back().form;
  Variant variant{std::move(text), std::move(steps)};
  std::string_view aside;
  for (const Finding& finding : checked.findings) {
    const std::string_view rule = finding.rule;
    if (finding.is_warning()) {
      continue;
    }
    const bool is_incidental = it().is_ordinary() ? last != nullptr && is_earned_by(*last, rule)
                                                  : is_among(kIncidentalRules, rule);
    if (rule != it().rule && (is_incidental || is_among(kReadingRules, rule))) {
      aside = rule;
    } else {
      variant.rule = variant.rule.empty() || rule == it().rule ? rule : variant.rule;
      variant.lines.push_back(finding.line);
    }
  }
  if (variant.rule.empty() && !aside.empty()) {
    variant.fate = Fate::kSetAside;
    variant.rule = aside;
  } else if (variant.rule.empty() != it().is_ordinary()) {
    variant.fate = Fate::kSurvived;
  }
  return variant;
}

Case Subject::as_case(const Variant& variant) const {
  Case rewritten = it();
  rewritten.source = with_placeholders(variant.text);
  return rewritten;
}

}  // namespace snipgate::corpus::rewriter
