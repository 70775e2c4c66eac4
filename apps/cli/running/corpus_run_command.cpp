// `corpus run`.
#include <filesystem>
#include <map>
#include <thread>

#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/progress.h"
#include "apps/cli/running/case_selection.h"
#include "apps/cli/running/corpus_review.h"
#include "apps/cli/running/interrupt.h"
#include "base/contains.h"
#include "corpus/report/outcome.h"
#include "corpus/report/render.h"
#include "corpus/runner/run.h"
#include "review/lint/lint.h"

namespace snipgate::cli {
namespace {

using corpus::CorpusReport;

corpus::Layers chosen_layers(const Arguments& arguments) {
  if (arguments.layers.empty()) {
    return arguments.no_proof ? corpus::kCheckAlone : corpus::kAllLayers;
  }
  const auto has = [&arguments](const char* name) { return contains(arguments.layers, name); };
  return {has("check"), has("guard"), has("kernel"), has("host")};
}

// Empty if the name does not tell.
std::string format_of_report(const std::filesystem::path& path) {
  static const std::map<std::string, std::string> kFormats = {
      {".txt", "text"}, {".json", "json"}, {".xml", "junit"}, {".html", "html"}};
  const auto found = kFormats.find(path.extension());
  return found == kFormats.end() ? "" : found->second;
}

// Before the run, so that its results are not lost to a mistyped name.
std::optional<Error> prepare_report(const std::filesystem::path& path) {
  if (format_of_report(path).empty()) {
    return Error{"--report " + path.string() +
                 ": the name has to end in .txt, .json, .xml or .html"};
  }
  return prepare_folder(path.has_parent_path() ? path.parent_path() : ".");
}

std::string rendered(const CorpusReport& report, const std::string& format,
                     const RenderOptions& options) {
  return format == "json"    ? corpus::as_json(report)
         : format == "junit" ? corpus::as_junit(report)
         : format == "html"  ? corpus::as_html(report)
                             : corpus::as_text(report, options);
}

Exit exit_for(corpus::Outcome outcome) {
  if (outcome == corpus::Outcome::kUnanswered) {
    return Exit::kInternalError;
  }
  return impact_of(outcome) == corpus::Impact::kFailure ? Exit::kDenied : Exit::kOk;
}

std::vector<Finding> lint_errors(std::string_view toml, const std::string& path) {
  std::vector<Finding> errors;
  for (const lint::LintFinding& it : lint::lint_policy(trace_policy_text(toml, path)).findings) {
    if (!it.is_warning()) {
      errors.push_back(it);
    }
  }
  return errors;
}

tl::expected<CorpusReport, std::string> run_cases(const CaseSelection& chosen,
                                                  const Arguments& arguments) {
  const Interruption interruption;
  Progress progress(chosen.cases.size(), "cases");
  return corpus::run_corpus(
      chosen.cases,
      {.layers = chosen_layers(arguments),
       .against = arguments.against,
       .proves = !arguments.no_proof,
       .requires_named_rule = !chosen.policy,
       .is_strict = arguments.strict,
       .runner = {.python = arguments.python,
                  .backend = arguments.backend,
                  .image = arguments.image},
       .lint = lint_errors,
       .jobs = arguments.jobs > 0 ? arguments.jobs : std::thread::hardware_concurrency(),
       .advance = [&progress] { progress.advance(); },
       .stop = interruption.token()});
}

}  // namespace

Exit corpus_run_command(const Arguments& arguments) {
  if (arguments.no_proof && chosen_layers(arguments) != corpus::kCheckAlone) {
    return print_error("with --no-proof nothing runs, so the only layer is `check`");
  }
  const std::optional<CaseSelection> chosen = select_cases_to_try(arguments);
  if (!chosen) {
    return Exit::kBadInput;
  }
  for (const std::string& path : arguments.reports) {
    if (const std::optional<Error> error = prepare_report(path)) {
      return print_error(error->message);
    }
  }
  // With another validator, the policy only selects the cases.
  std::optional<corpus::PolicyReview> review;
  if (arguments.policy && !arguments.against) {
    auto reviewed = review_policy(*chosen->policy, *arguments.policy);
    if (!reviewed) {
      return print_error(reviewed.error());
    }
    review = *std::move(reviewed);
  }
  auto report = run_cases(*chosen, arguments);
  if (!report) {
    return print_error(report.error(), Exit::kInternalError);
  }
  report->left_out = chosen->left_out;
  report->unread_files = chosen->unread_files;
  report->selection = chosen->description;
  report->snipgate_version = SNIPGATE_VERSION;
  if (review) {
    find_covering_cases(review->changes, *chosen->policy, *report);
    report->review = std::move(review);
  }
  if (chosen->policy) {
    report->policy_name = chosen->policy->name;
    report->policy_digest = chosen->policy->digest;
  }
  Exit status = exit_for(corpus::outcome_of(*report));
  for (const std::string& path : arguments.reports) {
    if (const auto error = replace_file(path, rendered(*report, format_of_report(path), {}))) {
      status = print_error(error->message);
    }
  }
  return print(rendered(*report, arguments.format_name, render_options(Format::kText)), status);
}

}  // namespace snipgate::cli
