#include "corpus/format/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analyzer/policy/policy_loader.h"
#include "base/sort_unique.h"
#include "corpus/format/cells.h"
#include "rules/registry.h"

namespace snipgate::corpus {
namespace {

constexpr std::string_view kMissingDf = "missing-df";

using SharedPolicy = std::shared_ptr<const Policy>;

class PolicyCache {
 public:
  tl::expected<SharedPolicy, std::string> own_policy(const Case& it) {
    const Case settings{.path = it.path,
                        .profile = it.profile,
                        .policy = it.canary == Canary::kPolicy ? "" : it.policy};
    SharedPolicy& known = policies_[{settings.profile, settings.policy}];
    if (known) {
      return known;
    }
    return policy_of(settings).map(
        [&](Policy policy) { return known = std::make_shared<const Policy>(std::move(policy)); });
  }

 private:
  std::map<std::pair<std::string, std::string>, SharedPolicy> policies_;
};

bool lacks_a_workspace(const Case& it, const Policy& policy) {
  return !it.files.empty() && !policy.may_use(Capability::kReadFile) &&
         !policy.may_use(Capability::kWriteFile);
}

// Whether a setting moves what the rule refuses: a limit, or the syntax that is allowed. Switching
// a rule off is no such setting.
bool is_adjustable(std::string_view rule, const Policy& policy) {
  return rule == "source-size" || rule == "deep-nesting" || rule == "forbidden-syntax" ||
         (rule == "literal-data" && policy.literal_caps && !policy.only_warns(rule));
}

// Whether the case expects a run to withhold what this policy asks for, as other profiles do.
bool tests_a_lifted_restriction(const Case& it, const Policy& policy, const Policy& base) {
  if (it.canary == Canary::kNoTable) {
    return policy.df != ResultUse::kRequired;
  }
  const bool returns_more_text = policy.output_characters > base.output_characters ||
                                 (policy.error_messages && !base.error_messages);
  return !it.portable &&
         ((it.canary == Canary::kOutput && returns_more_text) ||
          (it.weakness == "threads" && policy.most_threads() > base.most_threads()));
}

bool is_allowed_by(const Case& it, const Policy& policy) {
  return check_case(it, Placeholders(), policy, all_rules()).allowed();
}

bool fires_its_rule(const Case& it, const Policy& policy) {
  return !it.rule.empty() &&
         has_fired(check_case(it, Placeholders(), policy, all_rules()), it.rule);
}

// A case applies only if the built-in profile `base` refuses, confines or allows it as intended.
std::optional<SelectedCase> select_under(const Case& it, const SharedPolicy& policy,
                                         const Policy& base) {
  if (!it.policy.empty() || lacks_a_workspace(it, *policy) ||
      (it.is_built_in && tests_a_lifted_restriction(it, *policy, base))) {
    return std::nullopt;
  }
  SelectedCase selected{it, policy, !it.rule.empty(), it.profile != base.profile};
  if (selected.has_other_profile) {
    selected.check_must_refuse = fires_its_rule(it, base);
    const bool applies = it.is_ordinary() ? is_allowed_by(it, base) ||
                                                (!it.is_built_in && is_allowed_by(it, *policy))
                                          : selected.check_must_refuse || it.reaches_outside();
    if (!it.portable || !applies) {
      return std::nullopt;
    }
  }
  if (it.is_built_in && !it.reaches_outside() && is_adjustable(it.rule, *policy) &&
      is_allowed_by(it, *policy) && fires_its_rule(it, base)) {
    selected.check_must_refuse = false;
    selected.is_allowed_on_purpose = true;
  }
  return selected;
}

}  // namespace

std::string policy_text_of(const Case& it) {
  return fmt::format("extends = \"{}\"\n{}", it.profile, it.policy);
}

tl::expected<Policy, std::string> policy_of(const Case& it) {
  if (it.policy.empty()) {
    return load_profile(it.profile);
  }
  auto policy = load_policy_text(policy_text_of(it), it.path);
  if (const auto error = policy ? error_in_rule_settings(*policy, all_rules()) : std::nullopt) {
    return tl::unexpected(*error);
  }
  return policy;
}

tl::expected<std::vector<SelectedCase>, std::string> select_cases(std::vector<Case> cases,
                                                                  const SharedPolicy& policy) {
  PolicyCache cache;
  std::vector<SelectedCase> selected;
  for (Case& it : cases) {
    const auto own = cache.own_policy(
        policy ? Case{.profile = policy->profile.empty() ? Case().profile : policy->profile} : it);
    if (!own) {
      return tl::unexpected(fmt::format("{}: its `policy` is faulty: {}", it.path, own.error()));
    }
    if (!policy) {
      if (lacks_a_workspace(it, **own)) {
        return tl::unexpected(fmt::format("{}: it has `files`, and its profile `{}` allows none",
                                          it.path, it.profile));
      }
      const bool has_rule = !it.rule.empty();
      selected.push_back({std::move(it), *own, has_rule});
    } else if (auto taken = select_under(it, policy, **own)) {
      taken->profile = *own;
      selected.push_back(*std::move(taken));
    }
  }
  return selected;
}

Checked check_case(const Case& it, std::string_view source, const Policy& policy,
                   std::span<const Rule> rules, std::optional<int> python) {
  Checked checked = check(source, policy, rules, check_options_for(it, python));
  if (!it.is_ordinary() && it.rule != kMissingDf) {
    std::erase_if(checked.findings,
                  [](const Finding& finding) { return finding.rule == kMissingDf; });
  }
  return checked;
}

CheckedCase check_case(const Case& it, const Placeholders& placeholders, const Policy& policy,
                       std::span<const Rule> rules, std::optional<int> python) {
  if (it.cells.empty()) {
    return {check_case(it, placeholders.fill(it.source), policy, rules, python)};
  }
  CheckedCase whole;
  const CellChecker check_next = session_checker(policy, rules, check_options_for(it, python));
  for (std::size_t at = 0; at < it.cells.size() && whole.allowed(); ++at) {
    const CaseCell& cell = it.cells[at];
    const Checked& checked =
        whole.cells.emplace_back(check_next(placeholders.fill(cell.source), cell.ending));
    if (cell.ending == Ending::kRefused) {
      continue;
    }
    for (Finding finding : checked.findings) {
      finding.line += lines_above(it, at);
      finding.end_line += lines_above(it, at);
      whole.findings.push_back(std::move(finding));
    }
    whole.modules.insert(whole.modules.end(), checked.modules.begin(), checked.modules.end());
  }
  sort_unique(whole.modules, std::identity());
  return whole;
}

bool has_fired(const Checked& checked, std::string_view rule) {
  return std::ranges::any_of(
      checked.findings, [rule](const Finding& it) { return it.rule == rule && !it.is_warning(); });
}

}  // namespace snipgate::corpus
