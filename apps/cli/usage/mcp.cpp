#include "apps/cli/usage/options.h"

namespace snipgate::cli {

void add_mcp(CLI::App& app, Arguments& arguments) {
  CLI::App& mcp = add_command(app, arguments, "mcp", mcp_command,
                              "Serve check_python and run_python to an MCP client, over stdio");
  add_policy(mcp, arguments);
  add_backend(mcp, arguments);
  add_python(mcp, arguments);
  add_run_options(mcp, arguments);
}

}  // namespace snipgate::cli
