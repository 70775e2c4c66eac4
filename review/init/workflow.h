// Writes the GitHub workflow that gates a new policy with the project's Action.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "snipgate/result.h"

namespace snipgate::init {

// From the repository's root.
inline constexpr std::string_view kWorkflowPath = ".github/workflows/snipgate.yml";
inline constexpr std::string_view kBaselinePath = "baseline.json";

// Paths start from `folder`, and that from the repository's root.
struct WorkflowSettings {
  // As OWNER/REPOSITORY@REVISION.
  std::string action;
  // Empty if it is not known.
  std::string default_branch;
  std::string folder;
  std::string policy;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::optional<std::string> field;
  std::vector<std::string> skipped_tools;
};

Result<std::string> workflow_text(const WorkflowSettings& settings);

}  // namespace snipgate::init
