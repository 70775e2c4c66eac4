#include <algorithm>
#include <filesystem>

#include "api/render/gate.h"
#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/policy_in_use.h"
#include "prompts/extract/file_kind.h"
#include "snipgate/instruction.h"

namespace snipgate::cli {
namespace {

// The file keeps its mode, and a link to it stays a link.
std::optional<Error> rewrite_in_place(const std::string& path, std::string_view content) {
  std::error_code problem;
  const std::filesystem::path real = std::filesystem::canonical(path, problem);
  if (problem) {
    return Error{"cannot write " + path + ": " + problem.message()};
  }
  const std::filesystem::perms mode = std::filesystem::status(real, problem).permissions();
  std::optional<Error> error = replace_file(real, content);
  if (!error) {
    std::filesystem::permissions(real, mode, problem);
  }
  return error;
}

struct PromptOutcomes {
  std::vector<PromptReview> reviews;
  std::vector<Error> errors;
  std::vector<std::string> summary;

  bool passed() const {
    return errors.empty() && std::all_of(reviews.begin(), reviews.end(),
                                         [](const PromptReview& it) { return it.passed(); });
  }
};

std::optional<Error> review_file(const std::string& path, bool renews, const Validator& validator,
                                 const CheckRequest& request, PromptOutcomes& outcomes) {
  Result<std::string> content = read_source(path, prompts::kLargestFile + 1);
  bool is_renewed = false;
  if (const std::string* before = std::get_if<std::string>(&content); before != nullptr && renews) {
    Result<std::string> renewed = renew_prompt(validator, path, *before, request);
    const std::string* after = std::get_if<std::string>(&renewed);
    is_renewed = after != nullptr && *after != *before;
    if (std::optional<Error> error = is_renewed ? rewrite_in_place(path, *after) : std::nullopt) {
      return error;
    }
    content = std::move(renewed);
  }
  if (const Error* error = std::get_if<Error>(&content)) {
    return *error;
  }
  Result<PromptReview> review =
      review_prompt(validator, path, std::get<std::string>(content), request);
  if (const Error* error = std::get_if<Error>(&review)) {
    return *error;
  }
  const bool passed =
      outcomes.reviews.emplace_back(std::get<PromptReview>(std::move(review))).passed();
  outcomes.summary.push_back(path +
                             (!passed      ? " does not agree with"
                              : is_renewed ? " is updated to"
                                           : " agrees with") +
                             " the policy.");
  return std::nullopt;
}

std::string rendered(const PromptOutcomes& outcomes, const PolicyInUse& in_use,
                     const Arguments& arguments) {
  if (arguments.format == Format::kJson) {
    return prompt_reviews_as_json(in_use.validator, {arguments.inputs}, outcomes.reviews,
                                  outcomes.errors);
  }
  std::string text;
  if (const auto writer =
          gate_writer(arguments.format_name, {"snipgate policy prompt", in_use.description},
                      [&text](std::string_view more) { text += more; })) {
    for (const PromptReview& review : outcomes.reviews) {
      writer->add({.path = review.path, .passed = review.passed(), .findings = review.findings});
    }
    for (const Error& error : outcomes.errors) {
      writer->add({.part = "input", .passed = false, .error = error.message});
    }
    writer->finish(outcomes.passed(), outcomes.summary);
    return text;
  }
  for (const PromptReview& review : outcomes.reviews) {
    text += prompt_review_as_text(review, render_options(arguments.format));
  }
  for (const std::string& line : outcomes.summary) {
    text += printable(line) + "\n";
  }
  return text + "Policy: " + printable(in_use.description) + "\n";
}

}  // namespace

Exit prompt_command(const Arguments& arguments) {
  const Result<PolicyInUse> loaded = policy_in_use(arguments.policy);
  if (const Error* error = std::get_if<Error>(&loaded)) {
    return complain(error->message);
  }
  const auto& in_use = std::get<PolicyInUse>(loaded);
  const CheckRequest request{arguments.inputs};
  const bool renews = !arguments.renewed_prompts.empty();
  const std::vector<std::string>& paths = renews ? arguments.renewed_prompts : arguments.paths;
  if (paths.empty() && arguments.format_name == "text") {
    // Standard output is the instruction alone, so that it can go into a prompt.
    if (!arguments.policy) {
      complain("policy: " + in_use.description);
    }
    return print(
        (arguments.bare ? instruction_for : marked_instruction_for)(in_use.validator, request),
        Exit::kOk);
  }
  if (paths.empty() && arguments.format != Format::kJson) {
    return complain("--format " + arguments.format_name + " needs --check FILE");
  }
  if (renews && std::find(paths.begin(), paths.end(), "-") != paths.end()) {
    return complain("--update needs a file, not standard input");
  }
  PromptOutcomes outcomes;
  for (const std::string& path : paths) {
    if (std::optional<Error> error =
            review_file(path, renews, in_use.validator, request, outcomes)) {
      complain(error->message);
      outcomes.errors.push_back(std::move(*error));
    }
  }
  return print(rendered(outcomes, in_use, arguments), !outcomes.errors.empty() ? Exit::kBadInput
                                                      : outcomes.passed()      ? Exit::kOk
                                                                               : Exit::kDenied);
}

}  // namespace snipgate::cli
