#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/interrupt.h"

namespace snipgate::cli {
namespace {

Exit exit_for(RunStatus status) {
  switch (status) {
    case RunStatus::kOk:
      return Exit::kOk;
    case RunStatus::kDenied:
      return Exit::kDenied;
    case RunStatus::kUnavailable:
      return Exit::kFault;
    default:
      return Exit::kRunFailed;
  }
}

RunResult run_until_interrupted(const ApprovedSnippet& snippet, const Arguments& arguments) {
  const Interruption interruption;
  return Runner({.python = arguments.python, .pool_size = 0}).run(snippet, interruption.token());
}

}  // namespace

Exit run_command(const Arguments& arguments) {
  const Result<Validator> loaded = load_validator(arguments);
  if (const Error* error = std::get_if<Error>(&loaded)) {
    return complain(error->message);
  }
  const auto& validator = std::get<Validator>(loaded);
  const std::string& path = arguments.paths.front();
  const Result<std::string> source = read_source(path, validator.read_limit());
  if (const Error* error = std::get_if<Error>(&source)) {
    return complain(error->message);
  }
  const CheckedFile file{path, validator.check(std::get<std::string>(source))};
  RunResult result{RunStatus::kDenied, file.report.findings};
  if (file.report.approved) {
    // Before the run, so that its table is not lost to a mistyped folder.
    if (const auto error = arguments.out ? prepare_folder(*arguments.out) : std::nullopt) {
      return complain(error->message);
    }
    result = run_until_interrupted(*file.report.approved, arguments);
  }
  Exit status = exit_for(result.status);
  std::string text = render_run(file, result, render_options(arguments.format));
  if (arguments.out && result.table) {
    const std::filesystem::path target = std::filesystem::path(*arguments.out) / "out.csv";
    if (const auto error = replace_file(target, result.table->spreadsheet_csv)) {
      status = complain(error->message);
    } else if (arguments.format == Format::kText) {
      text += "Written to " + printable(target.string()) + "\n";
    }
  }
  return print(text, status);
}

}  // namespace snipgate::cli
