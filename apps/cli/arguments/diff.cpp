// The arguments of `policy diff`.
#include "analyzer/source/text.h"
#include "apps/cli/arguments/options.h"
#include "apps/cli/arguments/reading.h"

namespace snipgate::cli {

void add_diff(CLI::App& policy, Arguments& arguments) {
  CLI::App& diff = add_command(policy, arguments, "diff", diff_command,
                               "Compare two policies, and fail if the new one is looser");
  add_text(diff, "OLD", arguments.old_policy, "POLICY",
           "A profile's name, a TOML file, or a git revision as REV or REV:PATH")
      ->required();
  add_text(diff, "NEW", arguments.policy, "POLICY",
           "A profile's name or a TOML file (default: the nearest snipgate.toml, or data)");
  CLI::Option* corpus =
      add_list(diff, "--corpus", arguments.paths, "PATH",
               "Your snippets, prompts, notebooks or recorded outputs, to check under both");
  for (CLI::Option* option : add_reading_options(diff, arguments)) {
    option->needs(corpus);
  }
  for (CLI::Option* option :
       {add_list(diff, "--include", arguments.includes, "GLOB",
                 "The files that a folder stands for"),
        add_list(diff, "--exclude", arguments.excludes, "GLOB", "Files of a folder to leave out"),
        diff.add_flag("--prompts", arguments.prompts, "Read the files as `check --prompts` does"),
        diff.add_flag("--no-marks", arguments.no_marks,
                      "Check fragments and counter-examples like any other code")}) {
    option->needs(corpus);
  }
  add_list(diff, "--input", arguments.inputs, "NAME", "A variable that your host predefines")
      ->check(reject_unless_variable)
      ->needs(corpus);
  CLI::Option* accept =
      add_text(diff, "--accept", arguments.accept, "FILE", "The changes that were accepted");
  add_text(diff, "--reason", arguments.reason, "TEXT",
           "Add all that would fail to that file, with this reason")
      ->check([](const std::string& text) {
        return trimmed(text).empty() ? "the reason is empty" : "";
      })
      ->needs(accept);
  add_gate_format(diff, arguments);
}

}  // namespace snipgate::cli
