#include "analyzer/engine/check.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "analyzer/policy/spelling.h"
#include "analyzer/semantic/analyse.h"
#include "analyzer/source/source.h"
#include "analyzer/syntax/parse.h"

namespace snipgate {
namespace {

std::string_view rule_of(ProblemKind kind) {
  switch (kind) {
    case ProblemKind::kEncoding:
      return "source-encoding";
    case ProblemKind::kFence:
      return "markdown-fence";
    case ProblemKind::kSize:
      return "source-size";
    case ProblemKind::kNesting:
      return "deep-nesting";
    case ProblemKind::kNewerSyntax:
      return "newer-syntax";
    case ProblemKind::kSyntax:
      break;
  }
  return "syntax-error";
}

Finding finding_of(std::string_view rule, Position begin, Position end, std::string message,
                   std::string hint, std::optional<PassedCap> cap) {
  return {std::string(rule), Severity::kError,   begin.line,      begin.column, end.line,
          end.column,        std::move(message), std::move(hint), cap};
}

Checked refused(Problem problem, std::string text) {
  return {{finding_of(rule_of(problem.kind), problem.begin, problem.end, std::move(problem.message),
                      std::move(problem.hint), problem.cap)},
          std::move(text)};
}

std::vector<Remark> apply(std::span<const Rule> rules, const Facts& facts, const Policy& policy) {
  std::vector<Remark> remarks;
  for (const Rule& rule : rules) {
    if (rule.find != nullptr) {
      rule.find(RuleContext(rule.id, facts, policy, remarks));
    }
  }
  const auto key = [](const Remark& remark) {
    return std::tie(remark.span, remark.rule, remark.message);
  };
  std::stable_sort(remarks.begin(), remarks.end(),
                   [&](const Remark& left, const Remark& right) { return key(left) < key(right); });
  remarks.erase(
      std::unique(remarks.begin(), remarks.end(),
                  [&](const Remark& left, const Remark& right) { return key(left) == key(right); }),
      remarks.end());
  return remarks;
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
  const ReadOptions reading{
      policy.max_bytes, policy.max_characters, policy.max_lines, policy.max_nesting,
      std::min(policy.python.value_or(kNewestPython), options.python.value_or(kNewestPython))};
  tl::expected<Source, Problem> source = Source::admit(bytes, reading);
  if (!source) {
    return refused(std::move(source.error()), "");
  }
  tl::expected<Tree, Problem> tree = parse(*source, reading);
  if (!tree) {
    return refused(std::move(tree.error()), source->text());
  }
  Facts facts = analyse(*tree, policy, options.inputs);
  facts.source = source->text();
  Checked checked{{}, source->text(), modules_in(facts)};
  for (Remark& remark : apply(rules, facts, policy)) {
    checked.findings.push_back(finding_of(
        remark.rule, source->position(remark.span.begin), source->position(remark.span.end),
        std::move(remark.message), std::move(remark.hint), remark.cap));
  }
  return checked;
}

const Rule* rule_named(std::span<const Rule> rules, std::string_view id) {
  const auto found =
      std::find_if(rules.begin(), rules.end(), [id](const Rule& rule) { return rule.id == id; });
  return found == rules.end() ? nullptr : &*found;
}

}  // namespace

bool Checked::allowed() const {
  return std::all_of(findings.begin(), findings.end(),
                     [](const Finding& finding) { return finding.is_warning(); });
}

std::optional<std::string> fault_in_rule_settings(const Policy& policy,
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

}  // namespace snipgate
