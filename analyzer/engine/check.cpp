#include "analyzer/engine/check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "analyzer/engine/apply_rules.h"
#include "analyzer/engine/check_cell.h"
#include "analyzer/engine/importable_modules.h"
#include "analyzer/policy/spelling.h"
#include "analyzer/semantic/analyse.h"
#include "analyzer/source/lines.h"
#include "analyzer/syntax/parse.h"

namespace snipgate {
namespace {

SourceOptions reading_for(const Policy& policy, std::optional<int> python) {
  return {policy.max_bytes, policy.max_characters, policy.max_lines, policy.max_nesting,
          std::min(policy.python.value_or(kNewestPython), python.value_or(kNewestPython))};
}

// What `next` makes of the source and its tree, if there is one.
template <typename Next>
Checked with_tree(std::string_view bytes, const SourceOptions& reading, const Next& next) {
  tl::expected<Source, Finding> source = Source::read(bytes, reading);
  if (!source) {
    return {{std::move(source.error())}};
  }
  tl::expected<Tree, Finding> tree = parse(*source, reading);
  if (!tree) {
    return {{std::move(tree.error())}, source->text()};
  }
  return next(*source, *tree);
}

Checked diagnose(std::string_view bytes, const Policy& policy, std::span<const Rule> rules,
                 const CheckOptions& options) {
  const SourceOptions reading = reading_for(policy, options.python);
  return with_tree(bytes, reading, [&](const Source& source, Tree& tree) {
    if (options.history) {
      return check_cell(source, std::move(tree), reading, policy, rules, options);
    }
    Facts facts = analyse(tree, policy, options.inputs, options.functions);
    facts.source = source.text();
    Checked checked{{}, source.text(), modules_in(facts)};
    if (std::vector<SpanFinding> found = apply_rules(rules, facts, policy); !found.empty()) {
      const Lines lines = source.lines();
      for (SpanFinding& finding : found) {
        checked.findings.push_back(with_position(std::move(finding), lines));
      }
    }
    return checked;
  });
}

void apply_rule_settings(const Policy& policy, std::span<const Rule> rules, Checked& checked) {
  for (Finding& finding : checked.findings) {
    if (finding.rule == rule_id::kMagic) {
      finding.hint += " " + importable_modules(policy).text();
    }
    if (const auto found = policy.rules.find(finding.rule); found != policy.rules.end()) {
      if (only_warns(rules, policy, finding.rule)) {
        finding.severity = Severity::kWarning;
      }
      finding.hint = found->second.hint.empty() ? finding.hint : found->second.hint.text();
    }
  }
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
  apply_rule_settings(policy, rules, checked);
  if (!checked.allowed()) {
    checked.cells = nullptr;
  }
  return checked;
}

Checked check_syntax(std::string_view bytes, const Policy& policy, int python) {
  Checked checked = with_tree(bytes, reading_for(policy, python), [](const Source& source, Tree&) {
    return Checked{{}, source.text()};
  });
  apply_rule_settings(policy, {}, checked);
  return checked;
}

}  // namespace snipgate
