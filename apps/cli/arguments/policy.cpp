// The arguments of the `policy` commands.
#include "apps/cli/arguments/options.h"
#include "apps/cli/arguments/reading.h"

namespace snipgate::cli {
namespace {

void add_init(CLI::App& policy, Arguments& arguments) {
  CLI::App& init = add_command(policy, arguments, "init", init_command,
                               "Write a first policy, fitted to your recorded outputs");
  CLI::Option* from = add_list(init, "--from", arguments.paths, "PATH",
                               "Recorded outputs, notebooks, snippets, or folders of them")
                          ->allow_extra_args();
  add_text(init, "--out", arguments.out, "FILE",
           "Where to write it, or - to print it (default: snipgate.toml)");
  init.add_flag("--force", arguments.force, "Replace a file, or take the place of another policy");
  add_text(init, "--workflow", arguments.workflow, "ACTION",
           "Also write a GitHub workflow that uses this Action, as in OWNER/snipgate@COMMIT");
  const auto choose = [&arguments](const std::string& name) {
    arguments.profile = name;
    arguments.names_profile = true;
  };
  init.add_option_function<std::string>("--profile", choose,
                                        "The profile to extend (default: the tightest that serves)")
      ->type_name("NAME");
  for (CLI::Option* option :
       {add_list(init, "--input", arguments.inputs, "NAME", "A variable of yours to predefine")
            ->check(reject_unless_variable),
        init.add_option("--min-count", arguments.min_count,
                        "The outputs that must need a change (default: by the sample's size)")
            ->check(CLI::Range(1, 1'000'000'000))
            ->type_name("N"),
        add_list(init, "--include", arguments.includes, "GLOB",
                 "The files that a folder stands for (default: *.jsonl, *.ndjson, *.ipynb, *.py)"),
        add_list(init, "--exclude", arguments.excludes, "GLOB", "Files and folders to skip"),
        init.add_flag("--prompts", arguments.prompts,
                      "Read the files as `check --prompts` does")}) {
    option->needs(from);
  }
  for (CLI::Option* option : add_reading_options(init, arguments)) {
    option->needs(from);
  }
  add_jobs(init, arguments, "Outputs checked");
  add_format(init, arguments, {"text", "json"});
}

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

void add_hook(CLI::App& policy, Arguments& arguments) {
  CLI::App& hook = *policy.add_subcommand(
      "hook", "Run a pre-commit hook: check, lint, diff or prompt, then that command's arguments");
  hook.prefix_command()->callback([&hook, &arguments] {
    arguments.command = hook_command;
    arguments.paths = hook.remaining();
  });
}

}  // namespace

void add_policy_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& policy = *app.add_subcommand(
      "policy", "Start, lint, show, compare or audit a policy, or write it for a model");
  policy.require_subcommand(0, 1);
  add_init(policy, arguments);
  add_lint(policy, arguments);
  add_show(policy, arguments);
  add_command(policy, arguments, "schema", schema_command,
              "Print the JSON Schema of a policy, for editors");
  add_prompt(policy, arguments);
  add_audit(policy, arguments);
  add_diff(policy, arguments);
  add_tables(policy, arguments);
  add_hook(policy, arguments);
}

}  // namespace snipgate::cli
