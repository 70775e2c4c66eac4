// `policy diff`.
#include <filesystem>

#include "analyzer/policy/policy_loader.h"
#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/policy_in_use.h"
#include "review/diff/report.h"
#include "review/diff/revision.h"

namespace snipgate::cli {
namespace {

std::optional<Error> replay_folder(diff::Comparison& comparison, const std::string& folder,
                                   const std::vector<std::string>& inputs) {
  const Result<std::vector<std::string>> listed = list_sources(folder);
  if (const Error* error = std::get_if<Error>(&listed)) {
    return *error;
  }
  for (const std::string& path : std::get<std::vector<std::string>>(listed)) {
    const Result<std::string> source = read_source(path, comparison.read_limit());
    if (const Error* error = std::get_if<Error>(&source)) {
      return *error;
    }
    const std::filesystem::path file(path);
    diff::replay_snippet(comparison, path,
                         path == folder ? file.filename() : file.lexically_relative(folder),
                         std::get<std::string>(source), inputs);
  }
  return std::nullopt;
}

// Adds an entry for everything that would fail, and keeps what the file holds.
std::optional<Error> record_acceptances(diff::Comparison& comparison, const std::string& path,
                                        const std::string& reason) {
  std::error_code ignored;
  Result<std::string> existing =
      std::filesystem::exists(path, ignored) ? read_source(path, SIZE_MAX) : std::string();
  if (const Error* error = std::get_if<Error>(&existing)) {
    return *error;
  }
  const Result<std::string> text =
      diff::accept_all(comparison, std::get<std::string>(existing), reason);
  if (const Error* error = std::get_if<Error>(&text)) {
    return *error;
  }
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, ignored);
  return replace_file(target.empty() ? std::filesystem::path(path) : target,
                      std::get<std::string>(text));
}

std::optional<Error> apply_corpus_and_acceptances(diff::Comparison& comparison,
                                                  const Arguments& arguments) {
  for (const std::string& folder : arguments.paths) {
    if (std::optional<Error> error = replay_folder(comparison, folder, arguments.inputs)) {
      return error;
    }
  }
  if (!arguments.accept) {
    return std::nullopt;
  }
  if (const auto error = diff::apply_acceptances(comparison, *arguments.accept)) {
    return Error{*error};
  }
  return arguments.reason && !comparison.passed()
             ? record_acceptances(comparison, *arguments.accept, *arguments.reason)
             : std::nullopt;
}

}  // namespace

Exit diff_command(const Arguments& arguments) {
  const Result<PolicyChoice> chosen = choose_policy(arguments.policy);
  if (const Error* error = std::get_if<Error>(&chosen)) {
    return print_error(error->message);
  }
  const auto& [word, is_file, was_found] = std::get<PolicyChoice>(chosen);
  auto after = is_file ? diff::side_in_file(word) : diff::side_of(load_profile(word), word);
  if (!after) {
    return print_error(after.error());
  }
  // A policy that was discovered is discovered again at the revision, because the change may have
  // added a nearer file.
  auto before = diff::old_policy(arguments.old_policy.value_or(""),
                                 is_file && !was_found ? std::optional(word) : std::nullopt);
  if (!before) {
    return print_error(before.error());
  }
  auto comparison = diff::comparison_of(std::move(before->side), *std::move(after));
  if (!comparison) {
    return print_error(comparison.error(), Exit::kInternalError);
  }
  if (!before->note.empty()) {
    comparison->notes.push_back(before->note);
  }
  if (const std::optional<Error> error = apply_corpus_and_acceptances(*comparison, arguments)) {
    return print_error(error->message);
  }
  const std::string& format = arguments.format_name;
  return print(format == "text"
                   ? diff::comparison_as_text(*comparison, render_options(Format::kText))
               : format == "json" ? diff::comparison_as_json(*comparison)
                                  : diff::comparison_for_ci(*comparison, format),
               comparison->passed() ? Exit::kOk : Exit::kDenied);
}

}  // namespace snipgate::cli
