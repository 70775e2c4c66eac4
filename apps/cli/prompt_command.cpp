// `snipgate policy prompt`: prints the instruction, or checks or updates it in prompts.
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
  std::error_code code;
  const std::filesystem::path real = std::filesystem::canonical(path, code);
  if (code) {
    return Error{"cannot write " + path + ": " + code.message()};
  }
  const std::filesystem::perms mode = std::filesystem::status(real, code).permissions();
  std::optional<Error> error = replace_file(real, content);
  if (!error) {
    std::filesystem::permissions(real, mode, code);
  }
  return error;
}

struct PromptResults {
  std::vector<PromptReview> reviews;
  std::vector<Error> errors;
  // The file of each error.
  std::vector<std::string> unread;
  std::vector<std::string> summary;

  bool passed() const {
    return errors.empty() && std::ranges::all_of(reviews, &PromptReview::passed);
  }
};

std::optional<Error> review_file(const std::string& path, bool updates, const Validator& validator,
                                 const CheckRequest& request, PromptResults& results) {
  Result<std::string> content = read_source(path, prompts::kLargestFile + 1);
  bool is_updated = false;
  if (const std::string* before = std::get_if<std::string>(&content);
      before != nullptr && updates) {
    Result<std::string> updated = renew_prompt(validator, path, *before, request);
    const std::string* after = std::get_if<std::string>(&updated);
    is_updated = after != nullptr && *after != *before;
    if (std::optional<Error> error = is_updated ? rewrite_in_place(path, *after) : std::nullopt) {
      return error;
    }
    content = std::move(updated);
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
      results.reviews.emplace_back(std::get<PromptReview>(std::move(review))).passed();
  results.summary.push_back(path +
                            (!passed      ? " does not agree with"
                             : is_updated ? " is updated to"
                                          : " agrees with") +
                            " the policy.");
  return std::nullopt;
}

std::string rendered(const PromptResults& results, const PolicyInUse& in_use,
                     const Arguments& arguments) {
  if (arguments.format == Format::kJson) {
    return prompt_reviews_as_json(in_use.validator, {arguments.inputs}, results.reviews,
                                  results.errors);
  }
  std::string text;
  if (const auto writer =
          gate_writer(arguments.format_name, {"snipgate policy prompt", in_use.description},
                      [&text](std::string_view more) { text += more; })) {
    for (const PromptReview& review : results.reviews) {
      writer->add({.path = review.path, .passed = review.passed(), .findings = review.findings});
    }
    for (std::size_t at = 0; at < results.errors.size(); ++at) {
      writer->add(
          {.path = results.unread[at], .passed = false, .error = results.errors[at].message});
    }
    writer->finish(results.passed(), results.summary);
    return text;
  }
  for (const PromptReview& review : results.reviews) {
    text += prompt_review_as_text(review, render_options(arguments.format));
  }
  for (const std::string& line : results.summary) {
    text += printable(line) + "\n";
  }
  return text + "Policy: " + printable(in_use.description) + "\n";
}

}  // namespace

Exit prompt_command(const Arguments& arguments) {
  const Result<PolicyInUse> loaded = policy_in_use(arguments.policy);
  if (const Error* error = std::get_if<Error>(&loaded)) {
    return print_error(error->message);
  }
  const auto& in_use = std::get<PolicyInUse>(loaded);
  const CheckRequest request{arguments.inputs};
  const bool updates = !arguments.renewed_prompts.empty();
  const std::vector<std::string>& paths = updates ? arguments.renewed_prompts : arguments.paths;
  if (paths.empty() && arguments.format_name == "text") {
    // Standard output is the instruction alone, so that it can go into a prompt.
    if (!arguments.policy) {
      print_error("policy: " + in_use.description);
    }
    return print(
        (arguments.bare ? instruction_for : marked_instruction_for)(in_use.validator, request),
        Exit::kOk);
  }
  if (paths.empty() && arguments.format != Format::kJson) {
    return print_error("--format " + arguments.format_name + " needs --check FILE");
  }
  if (updates && std::ranges::find(paths, "-") != paths.end()) {
    return print_error("--update needs a file, not standard input");
  }
  PromptResults results;
  for (const std::string& path : paths) {
    if (std::optional<Error> error =
            review_file(path, updates, in_use.validator, request, results)) {
      print_error(error->message);
      results.errors.push_back(std::move(*error));
      results.unread.push_back(path);
    }
  }
  return print(rendered(results, in_use, arguments), !results.errors.empty() ? Exit::kBadInput
                                                     : results.passed()      ? Exit::kOk
                                                                             : Exit::kDenied);
}

}  // namespace snipgate::cli
