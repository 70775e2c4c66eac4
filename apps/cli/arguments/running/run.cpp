// The arguments of `run`, and those that `mcp` shares.
#include <cstdint>

#include "apps/cli/arguments/options.h"

namespace snipgate::cli {
namespace {

std::string reject_unless_assignment(const std::string& text) {
  const std::size_t sign = text.find('=');
  return sign == std::string::npos || sign + 1 == text.size()
             ? "write a name, `=` and what it stands for, as in sales=sales.csv"
             : reject_unless_variable(text.substr(0, sign));
}

void add_read_options(CLI::App& run, Arguments& arguments) {
  auto& uses = arguments.read_options;
  add_list(run, "--encoding", uses["encoding"], "[NAME=]CODEC",
           "The encoding of that input, or of all, if it is not UTF-8");
  add_list(run, "--separator", uses["separator"], "[NAME=]CHAR",
           "What separates its fields: one character, or tab");
  add_list(run, "--decimal", uses["decimal"], "[NAME=]CHAR", "Its decimal mark: . or ,");
  add_list(run, "--header", uses["header"], "[NAME=]ROW",
           "The row that names its columns, from 1, or none");
  add_list(run, "--sheet", uses["sheet"], "[NAME=]SHEET", "The name of its sheet");
  add_list(run, "--text-column", uses["text_columns"], "[NAME=]COLUMN",
           "A column of it that stays text; may be repeated");
}

}  // namespace

void add_run_options(CLI::App& run, Arguments& arguments) {
  add_list(run, "--input", arguments.inputs, "NAME=FILE",
           "A DataFrame from a CSV, TSV, JSON, Parquet or xlsx file")
      ->check(reject_unless_assignment);
  add_read_options(run, arguments);
  add_list(run, "--value", arguments.values, "NAME=JSON",
           "A plain value; NAME=@FILE reads it from a file")
      ->check(reject_unless_assignment);
  add_list(run, "--file", arguments.files, "[NAME=]PATH",
           "A file or a folder to copy into the workspace; NAME may have folders");
  run.add_option("--seed", arguments.seed, "Seed the global random generators")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{UINT32_MAX}).description(""))
      ->type_name("N");
  run.add_option("--timeout", arguments.timeout,
                 "Less wall time than the policy gives, for each snippet or cell")
      ->check(CLI::Range(0.001, 86400.0).description(""))
      ->type_name("SECONDS");
  add_text(run, "--judge", arguments.judge, "CMD",
           "A shell command that reads the table as CSV, and refuses it unless it exits with 0")
      ->check(reject_blank_command);
}

void add_run(CLI::App& app, Arguments& arguments) {
  CLI::App& run =
      add_command(app, arguments, "run", run_command,
                  "Check a snippet or a notebook, run it confined, and show its results");
  add_policy(run, arguments, "data, or notebook for a notebook");
  add_format(run, arguments, {"text", "json", "agent"});
  add_backend(run, arguments);
  add_python(run, arguments);
  add_run_options(run, arguments);
  add_text(run, "--out", arguments.out, "DIR",
           "Write the table, the result and the artifacts here");
  run.add_option("--as", arguments.kind, "How to read the file (default: by its extension)")
      ->check(CLI::IsMember({"python", "notebook"}))
      ->type_name("KIND");
  run.add_option_function<std::string>(
         "FILE", [&arguments](const std::string& file) { arguments.paths = {file}; },
         "The snippet or the .ipynb notebook, or - for standard input")
      ->required();
}

}  // namespace snipgate::cli
