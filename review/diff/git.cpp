#include "review/diff/git.h"

#include <fmt/format.h>

#include <string_view>
#include <vector>

#include "base/subprocess.h"

namespace snipgate::diff {
namespace {

// More than any policy or table may have.
constexpr std::size_t kLargestOutputMib = 32;

tl::expected<std::string, std::string> output_of_git(const std::filesystem::path& top,
                                                     std::vector<std::string> words) {
  words.insert(words.begin(), {"git", "--no-replace-objects", "-C", top.string()});
  std::string output;
  std::string errors;
  const auto append_to = [&](std::string& text) {
    return [&](std::string_view more) {
      text += more;
      return output.size() + errors.size() <= kLargestOutputMib << 20U;
    };
  };
  // In a hook, these variables are relative to the hook's folder, which is not where we run git.
  // It keeps the terminal, since a partial clone may have to ask for a password.
  const auto ran = run_program(
      {.words = std::move(words), .unset = {"GIT_DIR", "GIT_WORK_TREE"}, .own_session = false},
      {.output = append_to(output), .errors = append_to(errors)}, std::chrono::milliseconds::max());
  if (!ran) {
    return tl::make_unexpected("cannot start git to read a revision: " + error_text(ran.error()));
  }
  if (!*ran) {
    return tl::make_unexpected(fmt::format("it is larger than {} MiB", kLargestOutputMib));
  }
  if (!(*ran)->succeeded()) {
    return tl::make_unexpected("git failed: " + errors.substr(0, errors.find('\n')));
  }
  return output;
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
