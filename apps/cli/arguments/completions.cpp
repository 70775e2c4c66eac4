// Shell completions. The scripts only ask the program, so they never go out of date.
#include <algorithm>
#include <span>

#include "analyzer/policy/policy_loader.h"
#include "apps/cli/arguments/options.h"
#include "apps/cli/console.h"
#include "corpus/format/classes.h"
#include "snipgate/explain.h"

namespace snipgate::cli {

std::span<const DataFile> completion_scripts();

namespace {

// Each line of an answer is a word, a tab and a description; or this, for the names of files.
constexpr std::string_view kFiles = ":files\n";

std::string values_of(const CLI::Option& option) {
  std::string lines;
  const auto offer = [&lines](std::string_view word, std::string_view description = "") {
    lines.append(word).append("\t").append(description).append("\n");
  };
  const std::string kind = option.get_type_name();
  const std::string name = option.get_name();
  // The parser describes a choice as "F:{text,json}".
  if (const std::size_t brace = kind.find('{'); brace != std::string::npos) {
    for (const std::string& word :
         CLI::detail::split(kind.substr(brace + 1, kind.find('}') - brace - 1), ',')) {
      offer(word);
    }
    return lines;
  }
  if (name == "RULE") {
    for (const RuleSummary& rule : list_rules()) {
      offer(rule.id, rule.summary);
    }
    return lines;
  }
  if (name == "--class") {
    for (const corpus::WeaknessClass& weakness : corpus::weakness_classes()) {
      offer(weakness.id, weakness.group);
    }
    return lines;
  }
  if (name == "--profile" || name == "POLICY" || name == "OLD" || name == "NEW") {
    for (const std::string_view profile : profile_names()) {
      offer(profile, "a built-in profile");
    }
  }
  const auto is_of = [&kind](const char* word) { return kind.starts_with(word); };
  const auto paths = {"FILE", "PATH", "[NAME=]PATH", "DIR", "EXE", "CMD"};
  return option.get_positional() || std::ranges::any_of(paths, is_of) ? lines.append(kFiles)
                                                                      : lines;
}

// What may follow these words. The last of them is the one being typed.
std::string candidates_after(const CLI::App& app, std::span<const std::string> words) {
  const CLI::App* command = &app;
  const CLI::Option* awaits_value = nullptr;
  std::size_t arguments = 0;
  for (const std::string& word : words.first(words.size() - 1)) {
    const auto named =
        command->get_subcommands([&word](const CLI::App* it) { return it->check_name(word); });
    // Bash makes three words of "--format=json".
    if (awaits_value != nullptr) {
      awaits_value = word == "=" ? awaits_value : nullptr;
    } else if (word.starts_with("--")) {
      const CLI::Option* option = command->get_option_no_throw(word);
      awaits_value = option != nullptr && option->get_items_expected_max() > 0 ? option : nullptr;
    } else if (!named.empty()) {
      command = named.front();
    } else {
      ++arguments;
    }
  }
  if (awaits_value != nullptr) {
    return values_of(*awaits_value);
  }
  std::string lines;
  if (words.back().starts_with('-')) {
    for (const CLI::Option* option : command->get_options()) {
      if (option->nonpositional() && !option->get_group().empty()) {
        lines += option->get_name() + "\t" + option->get_description() + "\n";
      }
    }
    return lines;
  }
  for (const CLI::App* next : command->get_subcommands({})) {
    if (!next->get_group().empty()) {
      lines += next->get_name() + "\t" + next->get_description() + "\n";
    }
  }
  for (const CLI::Option* option :
       command->get_options([](const CLI::Option* it) { return it->get_positional(); })) {
    if (arguments-- == 0 || option->get_items_expected_max() > 1) {
      return lines + values_of(*option);
    }
  }
  return lines;
}

Exit completions_command(const Arguments& arguments) {
  for (const auto& [name, script] : completion_scripts()) {
    if (name.ends_with("." + arguments.paths.front())) {
      return print(script, Exit::kOk);
    }
  }
  return Exit::kInternalError;
}

}  // namespace

void add_completions(CLI::App& app, Arguments& arguments) {
  add_command(app, arguments, "completions", completions_command,
              "Print a shell's completion script")
      .add_option("SHELL", arguments.paths, "The shell")
      ->expected(1)
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"bash", "zsh", "fish"}))
      ->required();
}

std::optional<Exit> answer_shell(const CLI::App& app, const std::vector<std::string>& words) {
  if (words.size() < 3 || words[0] != "completions" || words[1] != "--for") {
    return std::nullopt;
  }
  return print(candidates_after(app, std::span(words).subspan(2)), Exit::kOk);
}

}  // namespace snipgate::cli
