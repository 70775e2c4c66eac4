#include "review/diff/git.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <vector>

#include "base/descriptor.h"

namespace snipgate::diff {
namespace {

// More than any policy or table may have.
constexpr std::size_t kLargestAnswerMib = 32;

struct GitAnswer {
  bool ok = false;
  std::string output;
  std::string complaint;
};

// In a hook, these name the repository from the hook's folder, which is not where we run git.
std::vector<char*> environment_for_git() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with("GIT_DIR=") && !text.starts_with("GIT_WORK_TREE=")) {
      kept.push_back(*entry);
    }
  }
  kept.push_back(nullptr);
  return kept;
}

tl::expected<pid_t, int> start_git(std::vector<std::string>& words, const Pipe& output,
                                   const Pipe& errors) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) {
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.writer.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.writer.get(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, "git", &actions, nullptr, arguments.data(), environment_for_git().data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return tl::unexpected(error);
  }
  return pid;
}

tl::expected<GitAnswer, std::string> ask_git(const std::filesystem::path& top,
                                             std::vector<std::string> words) {
  words.insert(words.begin(), {"git", "--no-replace-objects", "-C", top.string()});
  std::optional<Pipe> output = open_pipe();
  std::optional<Pipe> errors = open_pipe();
  const auto pid = output && errors ? start_git(words, *output, *errors) : tl::unexpected(errno);
  if (!pid) {
    return tl::make_unexpected(
        fmt::format("cannot start git to read a revision: {}", error_text(pid.error())));
  }
  output->writer.close();
  errors->writer.close();
  GitAnswer answer;
  std::array<pollfd, 2> events = {
      {{output->reader.get(), POLLIN, 0}, {errors->reader.get(), POLLIN, 0}}};
  const auto fits = [&answer] {
    return answer.output.size() + answer.complaint.size() <= kLargestAnswerMib << 20U;
  };
  while ((events[0].fd >= 0 || events[1].fd >= 0) && fits() &&
         TEMP_FAILURE_RETRY(poll(events.data(), events.size(), -1)) > 0) {
    if (events[0].revents != 0 && !read_some(output->reader, answer.output)) {
      events[0].fd = -1;
    }
    if (events[1].revents != 0 && !read_some(errors->reader, answer.complaint)) {
      events[1].fd = -1;
    }
  }
  if (events[0].fd >= 0 || events[1].fd >= 0) {
    kill(*pid, SIGKILL);
  }
  int status = 0;
  answer.ok = TEMP_FAILURE_RETRY(waitpid(*pid, &status, 0)) == *pid && status == 0;
  if (!fits()) {
    return tl::make_unexpected(fmt::format("it is larger than {} MiB", kLargestAnswerMib));
  }
  answer.complaint.resize(std::min(answer.complaint.find('\n'), answer.complaint.size()));
  return answer;
}

tl::expected<std::string, std::string> output_of_git(const std::filesystem::path& top,
                                                     std::vector<std::string> words) {
  return ask_git(top, std::move(words))
      .and_then([](GitAnswer&& answer) -> tl::expected<std::string, std::string> {
        if (!answer.ok) {
          return tl::make_unexpected("git failed: " + answer.complaint);
        }
        return std::move(answer.output);
      });
}

}  // namespace

tl::expected<Commit, std::string> Commit::find(const std::filesystem::path& top,
                                               const std::string& revision) {
  // Git would take the first for an option, and answers the second with a range's end.
  if (revision.empty() || revision.starts_with('-') || revision.starts_with('^')) {
    return tl::make_unexpected(fmt::format("`{}` is not a revision", revision));
  }
  const auto shallow = output_of_git(top, {"rev-parse", "--is-shallow-repository"});
  if (!shallow) {
    return tl::make_unexpected(shallow.error());
  }
  const auto hash = output_of_git(
      top, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (!hash) {
    return tl::make_unexpected(fmt::format(
        "the repository at {} has no revision `{}`{}", top.string(), revision,
        shallow->starts_with("true")
            ? "; it is a shallow clone, so fetch that revision, or run `git fetch --unshallow`"
            : ""));
  }
  return Commit(top, hash->substr(0, hash->find('\n')));
}

tl::expected<TreeEntries, std::string> Commit::list(const std::string& object) const {
  return output_of_git(top_, {"ls-tree", "--full-tree", "-z", object})
      .map([](std::string_view rest) {
        using Kind = TreeEntry::Kind;
        TreeEntries entries;
        // Each is "MODE TYPE OBJECT\tNAME\0".
        for (std::size_t end = rest.find('\0'); end != std::string_view::npos;
             end = rest.find('\0')) {
          const std::string_view line = rest.substr(0, end);
          const std::string_view head = line.substr(0, line.find('\t'));
          const Kind kind = head.starts_with("04")   ? Kind::kFolder
                            : head.starts_with("12") ? Kind::kLink
                            : head.starts_with("16") ? Kind::kSubmodule
                                                     : Kind::kFile;
          entries[std::string(line.substr(line.find('\t') + 1))] = {
              kind, std::string(head.substr(head.rfind(' ') + 1))};
          rest.remove_prefix(end + 1);
        }
        return entries;
      });
}

tl::expected<std::string, std::string> Commit::read(const std::string& object) const {
  return output_of_git(top_, {"cat-file", "blob", object});
}

}  // namespace snipgate::diff
