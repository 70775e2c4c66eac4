// Finds the files that --file stands for, and their names in the workspace.
#pragma once

#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "apps/cli/commands.h"
#include "snipgate/result.h"

namespace snipgate::cli {

struct WorkspaceFile {
  // In the workspace. It may have folders.
  std::string name;
  // On this machine, or "-".
  std::string path;
};

// A folder gives all that is under it, apart from hidden files and the folder of --out.
tl::expected<std::vector<WorkspaceFile>, Error> workspace_files(const Arguments& arguments);

}  // namespace snipgate::cli
