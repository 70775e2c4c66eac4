// `policy hook`. The program carries the script, so a hook needs no other file.
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <span>
#include <system_error>

#include "apps/cli/console.h"

namespace snipgate::cli {

std::span<const std::pair<std::string_view, std::string_view>> hook_files();

// The script takes this process's place, since it looks for pre-commit in its parent.
Exit hook_command(const Arguments& arguments) {
  std::string script;
  for (const auto& [name, text] : hook_files()) {
    script += text;
  }
  std::vector<std::string> words = {"bash", "--norc", "-c", script,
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

}  // namespace snipgate::cli
