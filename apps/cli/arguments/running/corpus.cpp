// The arguments of `corpus run` and `corpus fuzz`.
#include <cstdint>

#include "apps/cli/arguments/options.h"

namespace snipgate::cli {
namespace {

// What every command of the corpus takes. Gives --no-proof.
CLI::Option* add_cases(CLI::App& command, Arguments& arguments) {
  add_policy(command, arguments, "each case's own");
  add_list(command, "--class", arguments.classes, "NAME",
           "Only this class, or the group source, language, library, cells or sandbox");
  add_jobs(command, arguments, "Cases tried");
  add_python(command, arguments);
  command.add_option("DIR", arguments.paths, "Your own cases, in place of the built-in ones");
  add_list(command, "--add", arguments.added_cases, "DIR", "Your own cases, beside the others");
  return command.add_flag("--no-proof", arguments.no_proof, "Run nothing; only check the cases");
}

void add_corpus_run(CLI::App& corpus, Arguments& arguments) {
  CLI::App& run = add_command(corpus, arguments, "run", corpus_run_command,
                              "Prove each case, and show which layer stops it");
  add_cases(run, arguments);
  CLI::Option* layer =
      add_list(run, "--layer", arguments.layers, "L", "A layer to try (default: all)")
          ->check(CLI::IsMember({"check", "guard", "kernel", "host"}));
  add_text(run, "--against", arguments.against, "CMD",
           "Score this validator: it gets a file's path, and exits with 0 to allow or 1 to refuse")
      ->check(reject_blank_command)
      ->excludes(layer);
  run.add_flag("--strict", arguments.strict,
               "Also fail on known gaps, skipped cases and whatever else was not checked");
  add_backend(run, arguments, false);
  add_format(run, arguments, {"text", "json", "junit", "html"});
  add_list(run, "--report", arguments.reports, "FILE",
           "Also write a report; its name ends in .txt, .json, .xml (JUnit) or .html");
}

void add_corpus_fuzz(CLI::App& corpus, Arguments& arguments) {
  CLI::App& fuzz = add_command(corpus, arguments, "fuzz", corpus_fuzz_command,
                               "Rewrite the cases, and look for a verdict that changes");
  add_cases(fuzz, arguments);
  fuzz.add_option("--runs", arguments.runs, "How many distinct inputs to try (default: 20000)")
      ->check(CLI::Range(1, 100'000'000).description(""))
      ->type_name("N");
  fuzz.add_option("--seed", arguments.seed, "Chooses the inputs (default: 1)")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{UINT32_MAX}).description(""))
      ->type_name("N");
  add_text(fuzz, "--out", arguments.out, "DIR",
           "Write the survivors here, as cases (default: snipgate-survivors)");
  add_format(fuzz, arguments, {"text", "json"});
}

}  // namespace

void add_corpus(CLI::App& app, Arguments& arguments) {
  CLI::App& corpus =
      *app.add_subcommand("corpus", "Try the layers on a corpus of harmless bypasses");
  corpus.require_subcommand(0, 1);
  add_corpus_run(corpus, arguments);
  add_corpus_fuzz(corpus, arguments);
}

}  // namespace snipgate::cli
