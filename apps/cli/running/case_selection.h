// Loads the policy and the cases that `corpus run` and `corpus fuzz` are given.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "apps/cli/commands.h"
#include "corpus/format/selection.h"

namespace snipgate::cli {

struct CaseSelection {
  // Null if each case is tried under its own.
  std::shared_ptr<const Policy> policy;
  std::vector<corpus::SelectedCase> cases;
  // Those that do not apply to the policy.
  std::vector<corpus::Case> left_out;
  std::vector<std::string> unread_files;
  // What was asked for, in words.
  std::string description;
};

// On an error, prints it and gives nothing.
std::optional<CaseSelection> select_cases_to_try(const Arguments& arguments);

}  // namespace snipgate::cli
