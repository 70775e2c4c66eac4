// The arguments of `check`.
#include "api/render/gate.h"
#include "apps/cli/arguments/options.h"
#include "prompts/extract/file_kind.h"

namespace snipgate::cli {

void add_check(CLI::App& app, Arguments& arguments) {
  CLI::App& check = add_command(app, arguments, "check", check_command,
                                "Decide whether snippets may run, also those in prompts");
  add_policy(check, arguments, "the nearest snipgate.toml, or data");
  std::vector<std::string> formats = {"text", "json", "agent"};
  formats.insert(formats.end(), gate_formats().begin(), gate_formats().end());
  add_format(check, arguments, formats);
  add_jobs(check, arguments, "Files checked");
  check.add_option("--input", arguments.inputs, "A variable that your host predefines")
      ->allow_extra_args(false)
      ->check(reject_unless_variable)
      ->type_name("NAME");
  check.add_flag("--prompts", arguments.prompts,
                 "Take every kind of file, and read Python files for the prompts in them");
  check.add_option("--as", arguments.kind, "How to read each file (default: by its extension)")
      ->check(CLI::IsMember(prompts::kind_names()))
      ->type_name("KIND");
  add_list(check, "--include", arguments.includes, "GLOB",
           "The files that a folder stands for (default: *.py, or all with --prompts)");
  add_list(check, "--exclude", arguments.excludes, "GLOB", "Files and folders to skip");
  check.add_flag("--no-marks", arguments.no_marks,
                 "Check fragments and counter-examples like any other code");
  add_output_options(check, arguments.outputs);
  check.add_option("PATH", arguments.paths, "Files, folders, or - for standard input")->required();
}

}  // namespace snipgate::cli
