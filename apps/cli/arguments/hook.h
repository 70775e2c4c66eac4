// `policy hook`, which is the entry of each pre-commit hook.
#pragma once

#include <CLI/CLI.hpp>

#include "apps/cli/commands.h"

namespace snipgate::cli {

void add_hook(CLI::App& policy, Arguments& arguments);

}  // namespace snipgate::cli
