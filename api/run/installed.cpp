#include "api/run/installed.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "analyzer/engine/importable_modules.h"
#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/policy_loader.h"
#include "api/run/versions.h"

namespace snipgate {
namespace {

// A runtime is searched only for the built-in profiles' libraries, so nothing is known of these.
std::vector<std::string> added_modules(const Policy& policy, const executor::Runtime& runtime) {
  const auto profile = load_profile(policy.profile);
  std::vector<std::string> added;
  for (const std::string& path : policy.allowed_imports) {
    const auto is_it = [&path](const executor::Library& it) { return covers(it.name, path); };
    if (policy.permits(path) && !(profile && profile->permits(path)) &&
        std::ranges::none_of(runtime.libraries, is_it)) {
      added.push_back(path);
    }
  }
  return added;
}

std::string installed_and_allowed(const Policy& policy, const executor::Runtime& runtime) {
  const auto is_allowed = [&policy](const std::string& name) {
    return policy.leads_to_permitted(name);
  };
  std::string text = fmt::format("Installed and allowed: {}.", versions_of(runtime, is_allowed));
  if (const std::vector<std::string> added = added_modules(policy, runtime); !added.empty()) {
    text += fmt::format(" The policy also allows {}.", fmt::join(added, ", "));
  }
  return text;
}

bool is_about_a_magic(const Finding& finding) { return finding.rule == rule_id::kMagic; }

}  // namespace

bool needs_installed_libraries(const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings, is_about_a_magic);
}

void name_installed_libraries(std::vector<Finding>& findings, const Policy& policy,
                              const executor::Runtime& runtime) {
  const std::string allowed = " " + importable_modules(policy).text();
  for (Finding& finding : findings) {
    if (is_about_a_magic(finding)) {
      // A hint that the policy wrote itself has no such list.
      if (finding.hint.ends_with(allowed)) {
        finding.hint.resize(finding.hint.size() - allowed.size());
      }
      finding.hint += " " + installed_and_allowed(policy, runtime);
    }
  }
}

}  // namespace snipgate
