#include "apps/cli/arguments/options.h"

#include "api/render/gate.h"

#include <algorithm>
#include <cctype>

#include "analyzer/source/text.h"

namespace snipgate::cli {

CLI::App& add_command(CLI::App& parent, Arguments& arguments, const std::string& name,
                      Command command, const std::string& help) {
  return *parent.add_subcommand(name, help)->callback([&arguments, command] {
    arguments.command = command;
  });
}

CLI::Option* add_text(CLI::App& command, const std::string& name, std::optional<std::string>& value,
                      const std::string& kind, const std::string& help) {
  return command
      .add_option_function<std::string>(
          name, [&value](const std::string& text) { value = text; }, help)
      ->type_name(kind);
}

void add_format(CLI::App& command, Arguments& arguments, const std::vector<std::string>& names) {
  const auto choose = [&arguments](const std::string& name) {
    arguments.format_name = name;
    arguments.format = name == "json"    ? Format::kJson
                       : name == "agent" ? Format::kAgent
                                         : Format::kText;
  };
  command.add_option_function<std::string>("--format", choose, "How to report (default: text)")
      ->check(CLI::IsMember(names))
      ->type_name("F");
}

CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                      const std::string& kind, const std::string& help) {
  return command.add_option(name, values, help)->allow_extra_args(false)->type_name(kind);
}

void add_gate_format(CLI::App& command, Arguments& arguments) {
  std::vector<std::string> formats = {"text", "json"};
  formats.insert(formats.end(), gate_formats().begin(), gate_formats().end());
  add_format(command, arguments, formats);
}

void add_policy(CLI::App& command, Arguments& arguments, const std::string& otherwise) {
  const auto choose = [&arguments](const std::string& name) {
    arguments.profile = name;
    arguments.names_profile = true;
  };
  CLI::Option* profile =
      command
          .add_option_function<std::string>("--profile", choose,
                                            "A built-in policy (default: " + otherwise + ")")
          ->type_name("NAME");
  add_text(command, "--policy", arguments.policy, "FILE", "A policy in TOML")->excludes(profile);
}

CLI::Option* add_policy_word(CLI::App& command, Arguments& arguments) {
  return add_text(command, "POLICY", arguments.policy, "POLICY",
                  "A profile's name or a TOML file (default: the nearest snipgate.toml, or data)");
}

void add_jobs(CLI::App& command, Arguments& arguments, const std::string& what) {
  command.add_option("--jobs", arguments.jobs, what + " at once (default: one for each core)")
      ->check(CLI::Range(1, 1024))
      ->type_name("N");
}

void add_python(CLI::App& command, Arguments& arguments) {
  add_text(command, "--python", arguments.python, "EXE",
           "The interpreter (default: SNIPGATE_PYTHON, or the first with numpy and pandas)");
}

void add_backend(CLI::App& command, Arguments& arguments, bool with_remote) {
  const auto choose = [&arguments](const std::string& name) {
    arguments.backend = name == "container" ? BackendKind::kContainer
                        : name == "remote"  ? BackendKind::kRemote
                                            : BackendKind::kProcess;
  };
  std::vector<std::string> names = {"process", "container"};
  if (with_remote) {
    names.emplace_back("remote");
    add_text(command, "--worker", arguments.worker_url, "URL",
             "The remote backend's worker (default: SNIPGATE_WORKER)");
  }
  command.add_option_function<std::string>("--backend", choose, "Where it runs (default: process)")
      ->check(CLI::IsMember(names))
      ->type_name("B");
  add_text(command, "--image", arguments.image, "NAME",
           "The container's image (default: SNIPGATE_IMAGE, or localhost/snipgate)");
}

std::string reject_unless_variable(const std::string& name) {
  const auto in_name = [](unsigned char c) { return c == '_' || c > 127 || std::isalnum(c) != 0; };
  const bool valid = !name.empty() && std::ranges::all_of(name, in_name) &&
                     std::isdigit(static_cast<unsigned char>(name.front())) == 0;
  return valid ? "" : "`" + name + "` is not the name of a variable";
}

// An empty command succeeds, so an unset shell variable would be a judge that accepts everything.
std::string reject_blank_command(const std::string& command) {
  return trimmed(command).empty() ? "the command is empty" : "";
}

}  // namespace snipgate::cli
