// `policy diff`.
#include <algorithm>
#include <filesystem>

#include "analyzer/policy/policy_loader.h"
#include "apps/cli/check_inputs.h"
#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/policy_in_use.h"
#include "review/diff/report.h"
#include "review/diff/revision.h"

namespace snipgate::cli {
namespace {

// The files of every `--corpus`, and for each its path from there, which is the same wherever the
// command runs.
struct TeamCorpus {
  InputList list;
  std::vector<std::string> names;
};

TeamCorpus list_corpus(const Arguments& arguments) {
  Arguments one = arguments;
  if (one.includes.empty() && !one.prompts && one.kind.empty()) {
    one.includes = {"*.py", "*.ipynb", "*.jsonl", "*.ndjson"};
  }
  TeamCorpus corpus;
  for (const std::string& root : arguments.paths) {
    one.paths = {root};
    const InputList list = list_inputs(one);
    for (const CheckInput& input : list.inputs) {
      const std::filesystem::path file(input.path);
      corpus.names.push_back(input.path == root ? file.filename() : file.lexically_relative(root));
      corpus.list.inputs.push_back(input);
    }
    for (UnreadInput input : list.unlisted) {
      if (list.inputs.empty() && input.path == root && one.includes != arguments.includes &&
          input.message.starts_with("no file matches")) {
        input.message = "there are no snippets, notebooks or recorded outputs under " + root +
                        "; for a folder of prompts, add --prompts";
      }
      corpus.list.unlisted.push_back(std::move(input));
    }
    corpus.list.skipped.insert(corpus.list.skipped.end(), list.skipped.begin(), list.skipped.end());
  }
  return corpus;
}

std::optional<Error> compare_on_corpus(diff::Comparison& comparison, const Arguments& arguments) {
  if (std::ranges::count(arguments.paths, "-") > 1) {
    return Error{"standard input can be read only once"};
  }
  const TeamCorpus corpus = list_corpus(arguments);
  const Result<prompts::RecordOptions> options = record_options(arguments.outputs, corpus.list);
  if (const Error* error = std::get_if<Error>(&options)) {
    return *error;
  }
  const Validator before = Validator::from_policy(comparison.before.policy);
  const Validator after = Validator::from_policy(comparison.after.policy);
  InputCheck check(corpus.list, std::get<prompts::RecordOptions>(options),
                   {{before, {arguments.inputs}}, {after, {arguments.inputs}}}, arguments.jobs);
  diff::CorpusGaps& gaps = comparison.corpus.emplace();
  gaps.skipped = corpus.list.skipped;
  gaps.left_out =
      check.run({[&](const CheckInput& input, std::span<const CheckedPart> part) {
                   diff::add_snippet(comparison, corpus.names[&input - corpus.list.inputs.data()],
                                     part.front(), part.back(), arguments.inputs);
                 },
                 [&](const UnreadInput& input) { diff::add_unread(comparison, input); }});
  // With nothing read at all, the command was mistyped, and a report would bury that.
  if (gaps.unread_count == 1 && comparison.snippets_tried + gaps.without_code == 0) {
    return Error{gaps.unread.front().message};
  }
  return std::nullopt;
}

Exit exit_for_comparison(const diff::Comparison& comparison) {
  Exit status = comparison.passed() ? Exit::kOk : Exit::kDenied;
  if (comparison.corpus) {
    for (const UnreadInput& input : comparison.corpus->unread) {
      status = print_error(input.message);
    }
  }
  return status;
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
  if (!arguments.paths.empty()) {
    if (std::optional<Error> error = compare_on_corpus(comparison, arguments)) {
      return error;
    }
  }
  if (!arguments.accept) {
    return std::nullopt;
  }
  if (const auto error = diff::apply_acceptances(comparison, *arguments.accept)) {
    return Error{*error};
  }
  return arguments.reason && comparison.count_unaccepted() > 0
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
               exit_for_comparison(*comparison));
}

}  // namespace snipgate::cli
