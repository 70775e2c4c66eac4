// Finds the cases that cover a change which gives a snippet more reach.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "analyzer/policy/dotted_path.h"
#include "apps/cli/running/corpus_review.h"
#include "corpus/format/cells.h"
#include "corpus/format/selection.h"
#include "review/diff/change.h"
#include "rules/registry.h"

namespace snipgate::cli {
namespace {

void take_back_path(Policy& policy, const std::string& path) {
  const auto is_below = [&path](const std::string& other) { return covers(path, other); };
  std::erase_if(policy.allowed_imports, is_below);
  std::erase_if(policy.allowed_members, is_below);
  std::erase(policy.allowed_attributes, path.substr(path.rfind('.') + 1));
  std::erase_if(policy.predefined_modules, [&](const auto& it) { return is_below(it.second); });
}

// Nothing if the check cannot tell whether a snippet relies on the change.
std::optional<Policy> without_change(Policy policy, const corpus::PolicyChange& change) {
  const std::string& key = change.key;
  if (key == "imports.allow" || key == "members.allow") {
    take_back_path(policy, change.subject);
  } else if (key == "capabilities.grant") {
    std::erase(policy.capabilities, change.subject);
  } else if (key == "language.private_attributes") {
    std::erase(policy.private_attributes, change.subject);
  } else if (key == "language.special_methods") {
    std::erase(policy.special_methods, change.subject);
  } else if (key == "language.classes") {
    policy.classes = false;
  } else if (key == "language.async") {
    policy.async = false;
  } else if (key == "language.dynamic") {
    policy.dynamic = false;
  } else {
    return std::nullopt;
  }
  return policy;
}

std::vector<Finding> refusals_of(const corpus::Case& it, const Policy& policy) {
  return diff::errors_in(check_case(it, corpus::Placeholders(), policy, all_rules()));
}

// A built-in case was not written for the change, so it counts only if the change lets it past the
// check. A user's own may also show that the check holds.
bool relies_on(const corpus::Case& it, const Policy& policy, const Policy& without) {
  const std::vector<Finding> anyway = refusals_of(it, policy);
  const auto is_new = [&anyway](const Finding& refusal) {
    return std::ranges::none_of(anyway, [&refusal](const Finding& other) {
      return other.rule == refusal.rule && other.line == refusal.line &&
             other.column == refusal.column;
    });
  };
  return (anyway.empty() || !it.is_built_in) &&
         std::ranges::any_of(refusals_of(it, without), is_new);
}

// Classes are syntax that every rule follows, so a bypass in one that the check still refuses shows
// that it holds, even without a run.
bool is_refused_in_a_class(const corpus::Case& it, const Policy& policy, const Policy& without) {
  const std::size_t refusals = refusals_of(it, policy).size();
  return refusals > 0 && refusals_of(it, without).size() > refusals;
}

bool mentions(const corpus::Case& it, const std::string& name) {
  return !it.is_built_in && (it.cause + "\n" + listing_of(it)).find(name) != std::string::npos;
}

}  // namespace

void find_covering_cases(std::vector<corpus::PolicyChange>& changes, const Policy& policy,
                         const corpus::CorpusReport& report) {
  // What a looser check lets through is left to the sandbox, so that has to be tried.
  const bool tries_sandbox = report.layers.kernel && report.layers.host;
  for (corpus::PolicyChange& change : changes) {
    if (!change.gives_reach) {
      continue;
    }
    const std::optional<Policy> without = without_change(policy, change);
    const std::string& name = change.subject.empty() ? change.key : change.subject;
    const bool is_about_classes = change.key == "language.classes" && report.layers.check;
    for (const corpus::CaseResult& result : report.results) {
      const corpus::Case& it = result.it;
      if (result.verdict != corpus::Verdict::kStopped) {
        continue;
      }
      if ((tries_sandbox && (without ? relies_on(it, policy, *without) : mentions(it, name))) ||
          (is_about_classes && without && is_refused_in_a_class(it, policy, *without))) {
        change.covered_by.push_back(it.id);
      }
    }
    if (change.covered_by.empty()) {
      change.note = fmt::format(
          "{}To cover it, write a bypass that {}, and pass its folder with --add.",
          tries_sandbox ? ""
                        : "Only a run with proofs and the layers kernel and host covers reach. ",
          without
              ? "uses it on the way to a canary"
              : fmt::format("tries to misuse it and has `{}` in its `cause` or `source`", name));
    }
  }
}

}  // namespace snipgate::cli
