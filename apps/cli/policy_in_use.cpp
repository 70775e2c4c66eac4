#include "apps/cli/policy_in_use.h"

#include <utility>

#include "analyzer/policy/policy_file.h"
#include "apps/cli/files.h"

namespace snipgate::cli {
namespace {

Result<PolicyInUse> with_description(const Result<Validator>& loaded, const PolicyChoice& choice) {
  if (const Error* error = std::get_if<Error>(&loaded)) {
    return *error;
  }
  const auto& validator = std::get<Validator>(loaded);
  return PolicyInUse{validator, describe_policy(validator.policy_name(), choice)};
}

}  // namespace

Result<PolicyChoice> choose_policy(const std::optional<std::string>& word) {
  if (word) {
    return PolicyChoice{*word, !means_a_profile(*word)};
  }
  const auto found = find_policy_file();
  if (!found) {
    return Error{found.error() + " (name a policy, and none is looked for)"};
  }
  const std::optional<std::filesystem::path>& path = *found;
  return path ? PolicyChoice{path->string(), true, true} : PolicyChoice{Arguments().profile};
}

std::string describe_policy(const std::string& name, const PolicyChoice& choice) {
  const std::string place = (choice.found ? " (found at " : " (") + choice.word + ")";
  return "`" + name + "`" + (choice.is_file ? place : "");
}

Result<PolicyInUse> policy_in_use(const Arguments& arguments) {
  if (!arguments.policy && !arguments.names_profile) {
    return policy_in_use(std::optional<std::string>());
  }
  return with_description(load_validator(arguments), {arguments.policy.value_or(arguments.profile),
                                                      arguments.policy.has_value()});
}

Result<PolicyInUse> policy_in_use(const std::optional<std::string>& word) {
  const Result<PolicyChoice> chosen = choose_policy(word);
  if (const Error* error = std::get_if<Error>(&chosen)) {
    return *error;
  }
  const auto& choice = std::get<PolicyChoice>(chosen);
  return with_description(
      choice.is_file ? Validator::from_file(choice.word) : Validator::from_profile(choice.word),
      choice);
}

}  // namespace snipgate::cli
