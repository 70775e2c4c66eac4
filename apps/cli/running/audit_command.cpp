// `policy audit` and `policy tables`.

#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/policy_in_use.h"
#include "apps/cli/progress.h"
#include "apps/cli/running/interrupt.h"
#include "snipgate/review.h"

namespace snipgate::cli {
namespace {

template <typename Work>
auto with_progress(const Work& work) {
  const Interruption interruption;
  StepLine line;
  return work(
      ReviewObserver{[&line](std::string_view step) { line.show(step); }, interruption.token()});
}

Exit print_review_error(const ReviewError& error) {
  return print_error(error.message, error.unavailable ? Exit::kInternalError : Exit::kBadInput);
}

}  // namespace

Exit audit_command(const Arguments& arguments) {
  const Result<PolicyChoice> chosen = choose_policy(arguments.policy);
  if (const Error* error = std::get_if<Error>(&chosen)) {
    return print_error(error->message);
  }
  const auto& choice = std::get<PolicyChoice>(chosen);
  const auto result = with_progress([&](const ReviewObserver& observer) {
    return audit_policy(choice.word, {arguments.python}, observer);
  });
  if (const auto* error = std::get_if<ReviewError>(&result)) {
    return print_review_error(*error);
  }
  const auto& report = std::get<AuditReport>(result);
  const std::string heading =
      choice.found && arguments.format == Format::kText
          ? printable("The policy is " + describe_policy(report.policy_name, choice)) + ".\n"
          : "";
  return print(heading + render_audit(report, render_options(arguments.format)),
               report.problems.empty() ? Exit::kOk : Exit::kDenied);
}

Exit tables_command(const Arguments& arguments) {
  const auto result = with_progress([&](const ReviewObserver& observer) {
    return generate_tables(
        {arguments.out.value_or(""), arguments.pythons, arguments.paths, arguments.only}, observer);
  });
  if (const auto* error = std::get_if<ReviewError>(&result)) {
    return print_review_error(*error);
  }
  const auto& files = std::get<std::vector<TableFile>>(result);
  std::string text;
  for (const TableFile& file : files) {
    if (arguments.check) {
      text += printable(file.path.string()) + " is out of date\n";
      continue;
    }
    std::optional<Error> error = prepare_folder(file.path.parent_path());
    error = error ? error : replace_file(file.path, file.text);
    if (error) {
      return print(text, print_error(error->message));
    }
    text += "Wrote " + printable(file.path.string()) + "\n";
  }
  return print(files.empty() ? "The tables are up to date.\n" : text,
               arguments.check && !files.empty() ? Exit::kDenied : Exit::kOk);
}

}  // namespace snipgate::cli
