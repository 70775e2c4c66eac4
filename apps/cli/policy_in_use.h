// The policy of `check` and `policy`: the one that is named, else the nearest file, else `data`.
// Nothing that runs a snippet may use this, since a snippet's author may be able to write that
// file.
#pragma once

#include <optional>
#include <string>

#include "apps/cli/commands.h"
#include "snipgate/result.h"
#include "snipgate/validator.h"

namespace snipgate::cli {

// Which policy is meant, before it is loaded.
struct PolicyChoice {
  // A profile's name, or a file's path.
  std::string word;
  bool is_file = false;
  // Whether it was found from the working folder, and not named.
  bool found = false;
};

struct PolicyInUse {
  Validator validator;
  // Such as "`data`", "`team` (team.toml)" or "`team` (found at ../snipgate.toml)". It may hold
  // any text: pass it through `printable`.
  std::string description;
};

// `word` is a profile's name or a file. Without one, the policy is looked for.
Result<PolicyChoice> choose_policy(const std::optional<std::string>& word);
std::string describe_policy(const std::string& name, const PolicyChoice& choice);

// By --profile or --policy.
Result<PolicyInUse> policy_in_use(const Arguments& arguments);
// By a POLICY argument.
Result<PolicyInUse> policy_in_use(const std::optional<std::string>& word);

}  // namespace snipgate::cli
