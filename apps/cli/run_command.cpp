// `run`.
#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/interrupt.h"
#include "apps/cli/output_files.h"
#include "apps/cli/run_inputs.h"

namespace snipgate::cli {
namespace {

Exit exit_for(RunStatus status) {
  switch (status) {
    case RunStatus::kOk:
      return Exit::kOk;
    case RunStatus::kDenied:
      return Exit::kDenied;
    case RunStatus::kUnavailable:
      return Exit::kInternalError;
    default:
      return Exit::kRunFailed;
  }
}

}  // namespace

Exit run_command(const Arguments& arguments) {
  const Result<Validator> loaded = load_validator(arguments);
  if (const Error* error = std::get_if<Error>(&loaded)) {
    return print_error(error->message);
  }
  const auto& validator = std::get<Validator>(loaded);
  const std::string& path = arguments.paths.front();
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
  RunResult result{RunStatus::kDenied, file.report.findings};
  if (file.report.approved) {
    // Before the run, so that its table is not lost to a mistyped folder.
    if (const auto error = arguments.out ? prepare_folder(*arguments.out) : std::nullopt) {
      return print_error(error->message);
    }
    const Interruption interruption;
    result = Runner(runner_options(arguments, 0))
                 .run_with(*file.report.approved, request, interruption.token());
  }
  if (result.error && result.error->type == kBadInput) {
    print_error(result.error->message + (result.error->hint.empty() ? "" : " ") +
                result.error->hint);
    return print(
        arguments.format == Format::kText ? "" : render_run(file, result, {arguments.format}),
        Exit::kBadInput);
  }
  Exit status = exit_for(result.status);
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
