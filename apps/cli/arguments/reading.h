// The options of a command that reads files as `check` does.
#pragma once

#include <CLI/CLI.hpp>
#include <vector>

#include "apps/cli/commands.h"

namespace snipgate::cli {

// Adds `--field`, `--skip-tool` and `--as`.
std::vector<CLI::Option*> add_reading_options(CLI::App& command, Arguments& arguments);

}  // namespace snipgate::cli
