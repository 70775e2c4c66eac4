#include "apps/cli/arguments/hook.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "apps/cli/console.h"
#include "review/init/hook_script.h"

namespace snipgate::cli {
namespace {

// The script takes this process's place, since it looks for pre-commit in its parent.
Exit hook_command(const Arguments& arguments) {
  std::vector<std::string> words = {"bash", "--norc", "-c", init::hook_script(),
                                    std::filesystem::read_symlink("/proc/self/exe")};
  words.insert(words.end(), arguments.paths.begin(), arguments.paths.end());
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  execvp(pointers.front(), pointers.data());
  return print_error("the hooks need bash on PATH: " + std::generic_category().message(errno));
}

}  // namespace

void add_hook(CLI::App& policy, Arguments& arguments) {
  CLI::App& hook = *policy.add_subcommand(
      "hook", "Run a pre-commit hook: check, lint, diff or prompt, then that command's arguments");
  hook.prefix_command()->callback([&hook, &arguments] {
    arguments.command = hook_command;
    arguments.paths = hook.remaining();
  });
}

}  // namespace snipgate::cli
