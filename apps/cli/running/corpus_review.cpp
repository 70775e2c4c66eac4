// Lints a policy, compares it with its profile, and tells reach from a harmless addition.
#include "apps/cli/running/corpus_review.h"

#include <algorithm>
#include <array>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/policy_loader.h"
#include "base/contains.h"
#include "review/diff/report.h"
#include "review/lint/context.h"
#include "review/lint/lint.h"
#include "review/lint/lint_data.h"
#include "review/lint/table_walk.h"

namespace snipgate::cli {
namespace {

// The widest profile whose check still aims to know all that a snippet does.
constexpr std::string_view kReviewedProfile = "analysis";

bool is_limit(std::string_view key) {
  return key.starts_with("limits.") || key.find(".max_") != std::string_view::npos ||
         key.starts_with("literals.per_") || key.ends_with("_seconds");
}

// Whether `members.allow` gives the member a capability that the policy does not grant.
bool is_given_a_capability(const std::string& path, const Policy& policy) {
  const Entries entries = lint::entries_at(*policy.catalog, lint::walk(*policy.catalog, path));
  for (std::size_t at = 0; at < kCapabilityNames.size(); ++at) {
    const auto capability = static_cast<Capability>(at);
    if (can_need(entries, capability) && !policy.grants(capability)) {
      return policy.waives_member(path);
    }
  }
  return false;
}

bool is_reviewed_path(const std::string& path, const Policy& policy) {
  return any_covers(lint::lint_data().harmless, path) ||
         (policy.catalog->has_built_in_table(root_of(path)) &&
          policy.unreviewed_root(path).empty() && !is_given_a_capability(path, policy));
}

// Why a loosening gives a snippet no more reach. Empty if it does, or may: a key that is not known
// here needs a case.
std::string_view why_harmless(const diff::Change& change, const Policy& policy,
                              const Policy& reviewed) {
  const std::string& key = change.key;
  const std::string& subject = change.subject;
  if (key.starts_with("output.")) {
    return "It returns more of a snippet's own words, which their reader must not trust.";
  }
  if (is_limit(key)) {
    return "It raises a limit, which is still enforced.";
  }
  if (key.starts_with("predefined.") || key == "python") {
    return "It changes how a snippet may be written, and not what it can reach.";
  }
  if (key.starts_with("result.") || (key == "capabilities.grant" && subject == "plot")) {
    return "It changes only what a run returns to your application.";
  }
  if (key == "libraries.tables" && !policy.catalog->has_built_in_table(root_of(subject)) &&
      !policy.table_folders.empty()) {
    return "Your table describes a library. Allowing that library is what needs a case.";
  }
  if (key == "members.allow" && change.affects == diff::Affects::kRun) {
    return "It follows from an allowed member. That member is what needs a case.";
  }
  const bool is_reviewed =
      ((key == "imports.allow" || key == "members.allow") && is_reviewed_path(subject, policy)) ||
      (key == "libraries.tables" && contains(policy.catalog->built_in_names(), subject) &&
       change.message.starts_with("the built-in table")) ||
      (key == "language.private_attributes" && contains(reviewed.private_attributes, subject)) ||
      (key == "language.special_methods" && contains(reviewed.special_methods, subject));
  return is_reviewed ? "snipgate's own tables or profiles have reviewed it." : "";
}

corpus::PolicyChange plain_change(const diff::Change& change, const Policy& policy,
                                  const Policy& reviewed) {
  corpus::PolicyChange plain{change.key,     change.subject,
                             change.message, std::string(name_of(change.direction)),
                             change.file,    change.line};
  if (!change.witnesses.empty()) {
    plain.witness = diff::abridged(change.witnesses.front().source);
    plain.witness_outcome = diff::outcome_of(change.witnesses.front());
  }
  if (diff::loosens(change.direction)) {
    plain.note = why_harmless(change, policy, reviewed);
    plain.gives_reach = plain.note.empty();
  }
  return plain;
}

std::vector<corpus::PolicyFinding> plain_findings(const lint::LintReport& linted) {
  std::vector<corpus::PolicyFinding> findings;
  for (const auto* list : {&linted.findings, &linted.accepted}) {
    for (const lint::LintFinding& it : *list) {
      findings.push_back({it, it.path, it.entry, it.rule == lint::kRiskyGrant, it.reason});
    }
  }
  return findings;
}

}  // namespace

tl::expected<corpus::PolicyReview, std::string> review_policy(const Policy& policy,
                                                              const std::string& path) {
  const auto trace = trace_policy_file(path);
  if (!trace || trace->policy.digest != policy.digest) {
    return tl::unexpected(path +
                          ": lint has to read the policy again, so it must be a regular file that "
                          "does not change");
  }
  corpus::PolicyReview review{policy.profile.empty() ? corpus::Case().profile : policy.profile,
                              plain_findings(lint::lint_policy(*trace))};
  const auto reviewed = load_profile(kReviewedProfile);
  const auto before = diff::side_of(load_profile(review.profile), review.profile);
  auto after = diff::side_of(policy, path);
  if (!reviewed || !before || !after) {
    return tl::unexpected(!reviewed ? reviewed.error() : !before ? before.error() : after.error());
  }
  after->file = path;
  std::vector<diff::Change> changes = diff::compare(*before, *after);
  diff::find_origins(*after, changes);
  diff::find_witnesses(*before->policy, policy, changes);
  for (const diff::Change& change : changes) {
    review.changes.push_back(plain_change(change, policy, *reviewed));
  }
  return review;
}

}  // namespace snipgate::cli
