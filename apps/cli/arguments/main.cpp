// The command line: parses arguments and hands them to a command.
#include <algorithm>
#include <exception>
#include <span>
#include <string>

#include "apps/cli/arguments/options.h"
#include "apps/cli/console.h"

namespace snipgate::cli {
namespace {

// A message about such a word would repeat its password.
bool has_stray_database_url(std::span<char*> words) {
  std::string_view before;
  return std::ranges::any_of(words, [&before](std::string_view word) {
    const std::string_view option =
        word.starts_with("--") ? word.substr(0, word.find('=')) : before;
    const std::string_view value = word.substr(word.starts_with("--") ? word.find('=') + 1 : 0);
    before = word;
    return (value.starts_with("postgres://") || value.starts_with("postgresql://")) &&
           option != "--store";
  });
}

Exit dispatch(int count, char** words) {
  Arguments arguments;
  CLI::App app("Checks Python that a model wrote, and runs it in a sandbox.", "snipgate");
  app.set_version_flag("--version", "snipgate " SNIPGATE_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Exit status: 0 allowed or ok; 1 denied; 2 bad usage, policy or input;\n"
      "3 internal fault or sandbox unavailable; 4 the snippet ran and failed.");

  add_check(app, arguments);
  add_run(app, arguments);
  add_mcp(app, arguments);
  add_worker_commands(app, arguments);

  CLI::App& classify =
      add_command(app, arguments, "classify", classify_command,
                  "Say whether a paste is code, a formula, a table or none of them");
  add_format(classify, arguments, {"text", "json"});
  classify
      .add_option_function<std::string>(
          "FILE", [&arguments](const std::string& file) { arguments.paths = {file}; },
          "The paste, or - for standard input")
      ->required();

  CLI::App& explain = add_command(app, arguments, "explain", explain_command,
                                  "Show a rule's page, or list the rules");
  add_text(explain, "RULE", arguments.rule, "RULE", "The id in a finding");

  add_doctor(app, arguments);
  add_policy_commands(app, arguments);
  add_corpus(app, arguments);
  add_completions(app, arguments);

  if (const std::optional<Exit> status =
          answer_shell(app, {words + 1, words + std::max(count, 1)})) {
    return *status;
  }
  if (count > 1 && words[1][0] != '-' &&
      app.get_subcommands([words](CLI::App* it) { return it->check_name(words[1]); }).empty()) {
    return print_error("there is no command `" + std::string(words[1]) + "`; --help lists them");
  }
  if (const std::string_view name = count > 1 ? words[1] : "";
      (name == "serve" || name == "records" || name == "import-store") &&
      has_stray_database_url({words, words + count})) {
    return print_error("a database's URL goes in SNIPGATE_STORE, or after --store");
  }
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::kOk;
  } catch (const CLI::ParseError& error) {
    return print_error(std::string(error.what()) + " (--help lists the arguments)");
  }
  if (arguments.image && arguments.backend != BackendKind::kContainer) {
    return print_error("--image needs --backend container");
  }
  const bool is_remote = arguments.backend == BackendKind::kRemote;
  if (arguments.worker_url && !is_remote) {
    return print_error("--worker needs --backend remote");
  }
  if (arguments.python && is_remote) {
    return print_error("--python has no use with --backend remote: the worker has its own");
  }
  return arguments.command != nullptr ? arguments.command(arguments)
                                      : print(app.help(), Exit::kBadInput);
}

}  // namespace
}  // namespace snipgate::cli

int main(int count, char** words) {
  using snipgate::cli::Exit;
  try {
    return static_cast<int>(snipgate::cli::dispatch(count, words));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "snipgate: internal fault: %s\n", error.what());
    return static_cast<int>(Exit::kInternalError);
  }
}
