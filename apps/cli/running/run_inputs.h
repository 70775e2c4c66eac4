// Builds the request and the options of a run from the command line.
#pragma once

#include "apps/cli/commands.h"
#include "snipgate/result.h"
#include "snipgate/runner.h"

namespace snipgate::cli {

// Reads the files of --input, --value and --file, which only the sandbox parses. A file that is too
// large for the policy is refused without being read.
Result<RunRequest> read_request(const Arguments& arguments, const Validator& validator);

RunnerOptions runner_options(const Arguments& arguments, std::size_t pool_size);

// The files that `read_request` reads.
std::vector<std::string> supplied_paths(const Arguments& arguments);

}  // namespace snipgate::cli
