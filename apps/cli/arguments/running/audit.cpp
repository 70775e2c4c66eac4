// The arguments of `policy audit` and `policy tables`.
#include "apps/cli/arguments/options.h"

namespace snipgate::cli {

void add_audit(CLI::App& policy, Arguments& arguments) {
  CLI::App& audit = add_command(policy, arguments, "audit", audit_command,
                                "Crawl what a policy lets a snippet reach, and report leaks");
  add_policy_word(audit, arguments);
  add_python(audit, arguments);
  add_format(audit, arguments, {"text", "json"});
}

void add_tables(CLI::App& policy, Arguments& arguments) {
  CLI::App& tables = add_command(policy, arguments, "tables", tables_command,
                                 "Generate API tables from the installed libraries");
  add_list(tables, "--python", arguments.pythons, "EXE",
           "An interpreter; name each that you support");
  add_text(tables, "--out", arguments.out, "DIR", "The folder of libraries/ and members/")
      ->required();
  add_list(tables, "--only", arguments.only, "NAME", "Regenerate this table alone");
  tables.add_flag("--check", arguments.check, "Write nothing; exit with 1 if a file would change");
  tables.add_option("MODULE", arguments.paths, "A package to start a table for");
}

}  // namespace snipgate::cli
