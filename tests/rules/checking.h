// Checks a text as the tests need it.
#pragma once

#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

#include "analyzer/engine/check.h"
#include "analyzer/policy/policy_loader.h"
#include "rules/registry.h"

namespace snipgate {

using RuleIds = std::set<std::string>;

inline constexpr std::string_view kDataPolicy = "extends = \"data\"\n";
// Three lines, and no data literal.
inline constexpr std::string_view kPrelude =
    "import numpy as np\nimport pandas as pd\ndf = pd.DataFrame({\"a\": np.arange(3)})\n";

inline Policy policy_of(std::string_view toml) {
  tl::expected<Policy, std::string> policy = load_policy_text(toml, "test.toml");
  if (!policy) {
    throw std::runtime_error(policy.error());
  }
  return *std::move(policy);
}

inline Policy data_with(std::string_view toml) {
  return policy_of(std::string(kDataPolicy).append(toml));
}

inline Checked check_body(std::string_view body, const Policy& policy) {
  return check(std::string(kPrelude).append(body), policy, all_rules());
}

inline RuleIds rules_in(const Checked& checked) {
  RuleIds ids;
  for (const Finding& finding : checked.findings) {
    ids.emplace(finding.rule);
  }
  return ids;
}

}  // namespace snipgate
