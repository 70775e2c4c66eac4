// The arguments of the `policy` commands.
#include "apps/cli/arguments/options.h"

namespace snipgate::cli {
namespace {

void add_lint(CLI::App& policy, Arguments& arguments) {
  CLI::App& lint = add_command(policy, arguments, "lint", lint_command,
                               "Report a policy's mistakes, dead entries and risky grants");
  lint.add_option("POLICY", arguments.paths,
                  "Profiles' names or TOML files (default: the nearest snipgate.toml, or data)")
      ->type_name("POLICY");
  add_gate_format(lint, arguments);
}

void add_show(CLI::App& policy, Arguments& arguments) {
  CLI::App& show = add_command(policy, arguments, "show", show_command,
                               "Print the effective policy, and where each value came from");
  add_policy_word(show, arguments);
  add_format(show, arguments, {"text", "json"});
}

void add_audit(CLI::App& policy, Arguments& arguments) {
  CLI::App& audit = add_command(policy, arguments, "audit", audit_command,
                                "Crawl what a policy lets a snippet reach, and report leaks");
  add_policy_word(audit, arguments);
  add_python(audit, arguments);
  add_format(audit, arguments, {"text", "json"});
}

void add_prompt(CLI::App& policy, Arguments& arguments) {
  CLI::App& prompt =
      add_command(policy, arguments, "prompt", prompt_command,
                  "Write a policy as an instruction for a model, or check a prompt against it");
  add_policy_word(prompt, arguments);
  add_list(prompt, "--input", arguments.inputs, "NAME", "A variable that your host predefines")
      ->check(reject_unless_variable);
  CLI::Option* check = add_list(prompt, "--check", arguments.paths, "FILE",
                                "Fail if this prompt's marked section has drifted from the policy");
  CLI::Option* update = add_list(prompt, "--update", arguments.renewed_prompts, "FILE",
                                 "Write this prompt's marked section anew")
                            ->excludes(check);
  prompt.add_flag("--bare", arguments.bare, "Leave the markers out")
      ->excludes(check)
      ->excludes(update);
  add_gate_format(prompt, arguments);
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

}  // namespace

void add_policy_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& policy = *app.add_subcommand(
      "policy", "Lint, show, compare or audit a policy, or write it for a model");
  policy.require_subcommand(0, 1);
  add_lint(policy, arguments);
  add_show(policy, arguments);
  add_command(policy, arguments, "schema", schema_command,
              "Print the JSON Schema of a policy, for editors");
  add_prompt(policy, arguments);
  add_audit(policy, arguments);
  add_diff(policy, arguments);
  add_tables(policy, arguments);
}

}  // namespace snipgate::cli
