// Takes the place of running/ in a program that is built without the executor.
#include "apps/cli/arguments/options.h"
#include "apps/cli/console.h"

namespace snipgate::cli {
namespace {

Exit missing_command(const Arguments& arguments) {
  return print_error("`" + arguments.paths.front() +
                     "` needs the whole program. This one is the gate alone, built with "
                     "-DSNIPGATE_EXECUTOR=OFF: it checks code and policies, and runs nothing");
}

// It takes any arguments, and --help does not list it.
void add_missing(CLI::App& parent, Arguments& arguments, const std::string& name) {
  CLI::App& command = *parent.add_subcommand(name)->group("")->prefix_command();
  command.set_help_flag();
  const std::string words = parent.get_parent() == nullptr ? name : parent.get_name() + " " + name;
  command.callback([&arguments, words] {
    arguments.command = missing_command;
    arguments.paths = {words};
  });
}

}  // namespace

void add_run(CLI::App& app, Arguments& arguments) { add_missing(app, arguments, "run"); }
void add_mcp(CLI::App& app, Arguments& arguments) { add_missing(app, arguments, "mcp"); }
void add_doctor(CLI::App& app, Arguments& arguments) { add_missing(app, arguments, "doctor"); }
void add_corpus(CLI::App& app, Arguments& arguments) { add_missing(app, arguments, "corpus"); }
void add_audit(CLI::App& policy, Arguments& arguments) { add_missing(policy, arguments, "audit"); }
void add_tables(CLI::App& policy, Arguments& arguments) {
  add_missing(policy, arguments, "tables");
}

void add_worker_commands(CLI::App& app, Arguments& arguments) {
  add_missing(app, arguments, "serve");
  add_missing(app, arguments, "records");
  add_missing(app, arguments, "import-store");
}

}  // namespace snipgate::cli
