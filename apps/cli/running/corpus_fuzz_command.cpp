// `corpus fuzz`.
#include <thread>

#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/progress.h"
#include "apps/cli/running/case_selection.h"
#include "apps/cli/running/interrupt.h"
#include "corpus/format/case_writer.h"
#include "corpus/rewriter/fuzz.h"
#include "rules/registry.h"

namespace snipgate::cli {
namespace {

namespace rewriter = corpus::rewriter;

constexpr const char* kDefaultSurvivorFolder = "snipgate-survivors";

rewriter::FuzzReport fuzz_cases(const CaseSelection& chosen, const Arguments& arguments) {
  const Interruption interruption;
  rewriter::FuzzOptions options;
  options.search.runs = arguments.runs.value_or(options.search.runs);
  options.search.seed = arguments.seed.value_or(options.search.seed);
  options.search.jobs = arguments.jobs > 0 ? arguments.jobs : std::thread::hardware_concurrency();
  options.search.stop = interruption.token();
  std::optional<Progress> inputs(std::in_place, options.search.runs, "inputs");
  std::optional<Progress> proofs;
  options.search.on_input = [&inputs] { inputs->advance(); };
  options.on_proof = [&](std::size_t total) {
    if (!proofs) {
      inputs.reset();
      proofs.emplace(total, "survivors");
    }
    proofs->advance();
  };
  options.make_test_bed = [&]() -> tl::expected<std::unique_ptr<corpus::TestBed>, std::string> {
    if (arguments.no_proof) {
      return tl::unexpected(std::string("--no-proof was given."));
    }
    return corpus::working_test_bed(arguments.python, interruption.token());
  };
  return rewriter::fuzz(chosen.cases, all_rules(), options);
}

}  // namespace

Exit corpus_fuzz_command(const Arguments& arguments) {
  const std::optional<CaseSelection> chosen = select_cases_to_try(arguments);
  if (!chosen) {
    return Exit::kBadInput;
  }
  // Before the run, so that its results are not lost to a mistyped name.
  if (const auto error = arguments.out ? prepare_folder(*arguments.out) : std::nullopt) {
    return print_error(error->message);
  }
  rewriter::FuzzReport report = fuzz_cases(*chosen, arguments);
  report.left_out.insert(report.left_out.end(), chosen->left_out.begin(), chosen->left_out.end());
  report.unread_files = chosen->unread_files;
  report.policy = chosen->policy ? chosen->policy->name : "";
  if (report.cases == 0) {
    return print_error(
        "no case can be rewritten: each needs a `rule`, or has to be ordinary, and has "
        "to be within the policy's limits");
  }
  const std::string folder = arguments.out.value_or(kDefaultSurvivorFolder);
  // A run that was cut short, or that tried no bypass, has not passed.
  Exit status = !report.survivors.empty()    ? Exit::kDenied
                : report.interrupted         ? Exit::kInternalError
                : report.tally.bypasses == 0 ? Exit::kDenied
                                             : Exit::kOk;
  for (rewriter::NewCase& found : report.survivors) {
    const auto path = corpus::save_case(found.it, folder);
    if (!path) {
      status = print_error(path.error());
      break;
    }
    found.file = path->string();
  }
  return print(arguments.format == Format::kJson ? rewriter::json_of(report, folder)
                                                 : rewriter::text_of(report, folder),
               status);
}

}  // namespace snipgate::cli
