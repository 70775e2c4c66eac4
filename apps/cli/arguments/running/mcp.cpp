// The arguments of `mcp`.
#include <cstdint>

#include "apps/cli/arguments/options.h"

namespace snipgate::cli {

void add_mcp(CLI::App& app, Arguments& arguments) {
  CLI::App& mcp = add_command(app, arguments, "mcp", mcp_command,
                              "Serve check_python and run_python to an MCP client, over stdio");
  add_policy(mcp, arguments, "data, or notebook with --session");
  add_backend(mcp, arguments);
  add_python(mcp, arguments);
  add_run_options(mcp, arguments);
  mcp.add_flag("--session", arguments.session,
               "Keep variables and files from call to call, and add the tool reset_python");
  mcp.add_flag("--structured", arguments.structured,
               "Also send each result as structuredContent, for a client that is a program");
  // The minimum leaves room for the list of tools, and for a file's longest name.
  mcp.add_option("--max-answer-bytes", arguments.max_answer_bytes,
                 "Keep every message smaller than this (default: 1000000)")
      ->check(CLI::Range(std::int64_t{100'000}, std::int64_t{1} << 30U).description(""))
      ->type_name("N");
}

}  // namespace snipgate::cli
