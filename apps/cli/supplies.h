// What the command line supplies to a run.
#pragma once

#include "apps/cli/commands.h"
#include "snipgate/result.h"
#include "snipgate/runner.h"

namespace snipgate::cli {

// Reads the files of --input, --value and --file. It parses none: that is for the sandbox.
Result<RunRequest> read_request(const Arguments& arguments);

// The files that it reads.
std::vector<std::string> supplied_paths(const Arguments& arguments);

}  // namespace snipgate::cli
