#include "review/init/risks.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "analyzer/policy/dotted_path.h"
#include "review/lint/context.h"

namespace snipgate::init {
namespace {

// Lint compares entries in pairs.
constexpr std::size_t kGrantsAtOnce = 100;

// The grants of which one would remove the finding.
std::vector<Addition> grants_for(const Subject& subject) {
  const std::string& rule = subject.rule;
  const std::string& name = subject.name;
  const auto entry = [](std::string_view key, const std::string& text) {
    return Addition{.key = key, .text = text};
  };
  if (rule == "unlisted-domain" && is_domain(name)) {
    return {entry(kDomains, name)};
  }
  if (!is_plain_name(name)) {
    return {};
  }
  if (rule == "forbidden-import") {
    return {entry(kImports, name)};
  }
  if (rule == "undefined-name") {
    return {entry(kNames, name)};
  }
  if (rule == "private-attribute" || rule == "reserved-name") {
    return {entry(kPrivateAttributes, name), entry(kSpecialMethods, name)};
  }
  if (rule != "unlisted-member" && rule != "forbidden-capability") {
    return {};
  }
  // A name without a module is a builtin, or a method of any object.
  if (root_of(name) == name) {
    return {entry("members.allow", path_to("builtins", name)),
            entry("members.allow", path_to("builtins.object", name))};
  }
  return {entry("members.allow", name)};
}

// Lint speaks of an entry that the user never wrote.
std::string about_the_name(std::string message, const Addition& grant, const Subject& subject) {
  const std::string entry = fmt::format("{} in `{}`", grant.value(), grant.key);
  const std::size_t at = message.find(entry);
  return at == std::string::npos ? message
                                 : message.replace(at, entry.size(), "`" + subject.name + "`");
}

// From each entry that lint calls risky to its message.
void ask_lint(const Draft& draft, std::map<std::string, std::string>& messages) {
  const PolicyTrace trace = trace_policy_text(draft.toml(), "init.toml");
  for (const lint::LintFinding& finding : lint::lint_policy(trace).findings) {
    if (finding.rule == lint::kRiskyGrant) {
      messages.emplace(finding.entry, finding.message);
    }
  }
}

}  // namespace

std::vector<RiskySnippet> risks_of(const std::vector<RefusedSnippet>& snippets,
                                   const Policy& base) {
  std::set<Addition> grants;
  for (const RefusedSnippet& snippet : snippets) {
    for (const auto& [subject, line] : snippet.findings) {
      std::ranges::copy(grants_for(subject), std::inserter(grants, grants.end()));
    }
  }
  // Each key is asked about alone, since one grant changes what another means.
  std::map<std::string_view, std::map<std::string, std::string>> messages;
  for (auto at = grants.begin(); at != grants.end();) {
    const std::string_view key = at->key;
    Draft draft{&base};
    for (; at != grants.end() && at->key == key && draft.additions.size() < kGrantsAtOnce; ++at) {
      draft.additions[*at] = 0;
    }
    ask_lint(draft, messages[key]);
  }
  std::vector<RiskySnippet> risks;
  for (const RefusedSnippet& snippet : snippets) {
    RiskySnippet& risk = risks.emplace_back(RiskySnippet{snippet.path});
    for (const auto& [subject, line] : snippet.findings) {
      for (const Addition& grant : grants_for(subject)) {
        const auto found = messages[grant.key].find(grant.text);
        if (found != messages[grant.key].end() && risk.reason.empty()) {
          risk = {snippet.path, line, subject.name, about_the_name(found->second, grant, subject)};
        }
      }
    }
  }
  return risks;
}

}  // namespace snipgate::init
