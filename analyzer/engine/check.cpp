#include "analyzer/engine/check.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "analyzer/policy/spelling.h"
#include "analyzer/semantic/analyse.h"
#include "analyzer/source/lines.h"
#include "analyzer/syntax/parse.h"
#include "base/sort_unique.h"

namespace snipgate {

struct CheckedCells {
  std::string text;
  std::vector<std::string> inputs;
};

namespace {

std::vector<SpanFinding> apply(std::span<const Rule> rules, const Facts& facts,
                               const Policy& policy) {
  std::vector<SpanFinding> findings;
  for (const Rule& rule : rules) {
    if (rule.find != nullptr) {
      rule.find(RuleContext(rule.id, facts, policy, findings));
    }
  }
  const auto key = [](const SpanFinding& finding) {
    return std::tie(finding.span, finding.rule, finding.message);
  };
  sort_unique(findings, key);
  return findings;
}

std::vector<std::string> modules_in(const Facts& facts) {
  std::set<std::string> modules;
  for (const SymbolUse& use : facts.symbols) {
    if (use.symbol->kind == SymbolKind::kModule && use.named) {
      modules.insert(use.symbol->label.text());
    }
  }
  return {modules.begin(), modules.end()};
}

Checked diagnose(std::string_view bytes, const Policy& policy, std::span<const Rule> rules,
                 const CheckOptions& options) {
  const SourceOptions reading{
      policy.max_bytes, policy.max_characters, policy.max_lines, policy.max_nesting,
      std::min(policy.python.value_or(kNewestPython), options.python.value_or(kNewestPython))};
  tl::expected<Source, Finding> source = Source::read(bytes, reading);
  if (!source) {
    return {{std::move(source.error())}};
  }
  tl::expected<Tree, Finding> tree = parse(*source, reading);
  if (!tree) {
    return {{std::move(tree.error())}, source->text()};
  }
  Facts facts = analyse(*tree, policy, options.inputs);
  facts.source = source->text();
  Checked checked{{}, source->text(), modules_in(facts)};
  if (std::vector<SpanFinding> found = apply(rules, facts, policy); !found.empty()) {
    const Lines lines = source->lines();
    for (SpanFinding& finding : found) {
      checked.findings.push_back(with_position(std::move(finding), lines));
    }
  }
  return checked;
}

const Rule* rule_named(std::span<const Rule> rules, std::string_view id) {
  const auto found = std::ranges::find(rules, id, &Rule::id);
  return found == rules.end() ? nullptr : &*found;
}

}  // namespace

bool Checked::allowed() const { return std::ranges::all_of(findings, &Finding::is_warning); }

std::optional<std::string> error_in_rule_settings(const Policy& policy,
                                                  std::span<const Rule> rules) {
  for (const auto& [id, setting] : policy.rules) {
    const Rule* named = rule_named(rules, id);
    std::vector<std::string_view> ids;
    for (const Rule& rule : rules) {
      if (named == nullptr || rule.quality) {
        ids.push_back(rule.id);
      }
    }
    if (named == nullptr) {
      const std::string_view nearest = nearest_spelling(id, ids);
      return fmt::format("{}: there is no rule `{}`; {}", setting.place, id,
                         nearest.empty() ? "`snipgate explain` lists them"
                                         : fmt::format("did you mean `{}`?", nearest));
    }
    if (setting.warning && !named->quality) {
      return fmt::format("{}: `{}` protects the machine, so it cannot be a warning; these can: {}",
                         setting.place, id, fmt::join(ids, ", "));
    }
  }
  return std::nullopt;
}

Checked check(std::string_view bytes, const Policy& policy, std::span<const Rule> rules,
              const CheckOptions& options) {
  Checked checked = diagnose(bytes, policy, rules, options);
  if (options.history) {
    CheckedCells all = options.history->cells ? *options.history->cells : CheckedCells();
    const auto lines = static_cast<std::uint32_t>(std::ranges::count(all.text, '\n'));
    all.text.append(bytes).append("\n");
    all.inputs.insert(all.inputs.end(), options.inputs.begin(), options.inputs.end());
    checked.findings = diagnose(all.text, policy, rules, {all.inputs, options.python}).findings;
    std::erase_if(checked.findings, [](const Finding& finding) {
      return finding.rule == "missing-df" || finding.rule == "ignored-input";
    });
    for (Finding& finding : checked.findings) {
      finding.line = std::max(finding.line, lines + 1) - lines;
      finding.end_line = std::max(finding.end_line, lines + 1) - lines;
    }
    checked.cells = std::make_shared<const CheckedCells>(std::move(all));
  }
  for (Finding& finding : checked.findings) {
    if (const auto found = policy.rules.find(finding.rule); found != policy.rules.end()) {
      const RuleSetting& setting = found->second;
      if (setting.warning && rule_named(rules, finding.rule)->quality) {
        finding.severity = Severity::kWarning;
      }
      finding.hint = setting.hint.empty() ? finding.hint : setting.hint.text();
    }
  }
  return checked;
}

Checked check_syntax(std::string_view bytes, const Policy& policy, int python) {
  return check(bytes, policy, {}, {.python = python});
}

}  // namespace snipgate
