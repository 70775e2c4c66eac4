#include "analyzer/engine/apply_rules.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/sort_unique.h"

namespace snipgate {

std::vector<SpanFinding> apply_rules(std::span<const Rule> rules, const Facts& facts,
                                     const Policy& policy) {
  std::vector<SpanFinding> findings;
  for (const Rule& rule : rules) {
    if (rule.find != nullptr && !(rule.needs_proof && policy.dynamic)) {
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
    if (use.symbol->kind == SymbolKind::kModule && use.named &&
        use.span.begin >= facts.source_begin) {
      modules.insert(use.symbol->label.text());
    }
  }
  return {modules.begin(), modules.end()};
}

const Rule* rule_named(std::span<const Rule> rules, std::string_view id) {
  const auto found = std::ranges::find(rules, id, &Rule::id);
  return found == rules.end() ? nullptr : &*found;
}

bool only_warns(std::span<const Rule> rules, const Policy& policy, const std::string& id) {
  const auto setting = policy.rules.find(id);
  const Rule* rule = rule_named(rules, id);
  return setting != policy.rules.end() && setting->second.warning && rule != nullptr &&
         rule->quality;
}

}  // namespace snipgate
