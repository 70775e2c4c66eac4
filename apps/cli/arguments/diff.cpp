// The arguments of `policy diff`.
#include "analyzer/source/text.h"
#include "apps/cli/arguments/options.h"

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
      add_list(diff, "--corpus", arguments.paths, "DIR", "Your snippets, to check under both");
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
