// What the command line supplies to a run.
#pragma once

#include "apps/cli/commands.h"
#include "snipgate/result.h"
#include "snipgate/runner.h"

namespace snipgate::cli {

// Reads the files of --input, --value and --file. It parses none: that is for the sandbox.
// One that is too large for a run under the validator's policy is refused unread.
Result<RunRequest> read_request(const Arguments& arguments, const Validator& validator);

RunnerOptions runner_options(const Arguments& arguments, std::size_t pool_size);

// The files that `read_request` reads.
std::vector<std::string> supplied_paths(const Arguments& arguments);

}  // namespace snipgate::cli
