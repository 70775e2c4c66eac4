// `run`.
#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/running/interrupt.h"
#include "apps/cli/running/output_files.h"
#include "apps/cli/running/run_exit.h"
#include "apps/cli/running/run_inputs.h"
#include "prompts/extract/file_kind.h"

namespace snipgate::cli {

Exit run_command(const Arguments& arguments) {
  const std::string& path = arguments.paths.front();
  if (prompts::kind_named(arguments.kind).value_or(prompts::kind_of_path(path)) ==
      prompts::FileKind::kNotebook) {
    return run_notebook_command(arguments);
  }
  const Result<Validator> loaded = load_validator(arguments);
  if (const Error* error = std::get_if<Error>(&loaded)) {
    return print_error(error->message);
  }
  const auto& validator = std::get<Validator>(loaded);
  const Result<std::string> source = read_source(path, validator.read_limit());
  if (const Error* error = std::get_if<Error>(&source)) {
    return print_error(error->message);
  }
  const Result<RunRequest> supplied = read_request(arguments, validator);
  if (const Error* error = std::get_if<Error>(&supplied)) {
    return print_error(error->message);
  }
  const auto& request = std::get<RunRequest>(supplied);
  const CheckedFile file{path,
                         validator.check(std::get<std::string>(source), declared_by(request))};
  // Before the run, so that its table is not lost to a mistyped folder.
  if (const auto error =
          arguments.out && file.report.allowed() ? prepare_folder(*arguments.out) : std::nullopt) {
    return print_error(error->message);
  }
  const RunResult result = [&] {
    const Interruption interruption;
    const Runner runner(runner_options(arguments, 0));
    return file.report.approved
               ? runner.run_with(*file.report.approved, request, interruption.token())
               : runner.denied(validator, file.report.findings, interruption.token());
  }();
  if (has_bad_input(result)) {
    print_bad_input(*result.error);
    return print(
        arguments.format == Format::kText ? "" : render_run(file, result, {arguments.format}),
        Exit::kBadInput);
  }
  Exit status = exit_for_run(result.status);
  std::string text = render_run(file, result, render_options(arguments.format));
  const OutputFiles files =
      arguments.out ? write_output_files(result, *arguments.out, supplied_paths(arguments))
                    : OutputFiles();
  for (const Error& error : files.errors) {
    status = print_error(error.message);
  }
  if (arguments.format == Format::kText) {
    for (const std::filesystem::path& target : files.written) {
      text += "Written to " + printable(target.string()) + "\n";
    }
    text +=
        !arguments.out && !result.artifacts.empty() ? "Pass --out DIR to keep the files.\n" : "";
  }
  return print(text, status);
}

}  // namespace snipgate::cli
