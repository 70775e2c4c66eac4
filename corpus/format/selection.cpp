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

// A case applies only if the built-in profile `base` refuses, confines or allows it as intended.
std::optional<SelectedCase> select_under(Case it, const SharedPolicy& policy, const Policy& base) {
  if (!it.policy.empty() || lacks_a_workspace(it, *policy)) {
    return std::nullopt;
  }
  if (it.profile == base.profile) {
    const bool has_rule = !it.rule.empty();
    return SelectedCase{std::move(it), policy, has_rule};
  }
  if (!it.portable) {
    return std::nullopt;
  }
  const Checked checked = check_case(it, Placeholders(), base, all_rules());
  const bool is_refused = !it.rule.empty() && has_fired(checked, it.rule);
  if (it.is_ordinary() ? checked.allowed() : is_refused || it.reaches_outside()) {
    return SelectedCase{std::move(it), policy, is_refused, true};
  }
  return std::nullopt;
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
    } else if (auto taken = select_under(std::move(it), policy, **own)) {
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
