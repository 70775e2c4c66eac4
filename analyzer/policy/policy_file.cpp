#include "analyzer/policy/policy_file.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "analyzer/policy/policy_loader.h"
#include "analyzer/policy/toml_section.h"

namespace snipgate {
namespace {

constexpr std::string_view kOwnFile = "snipgate.toml";

auto unreadable(std::string_view noun, const std::filesystem::path& path, std::string_view cause) {
  return tl::make_unexpected(fmt::format("cannot read the {} {}: {}", noun, path.string(), cause));
}

// In a folder such as /tmp, anybody could leave a policy above everybody's work.
bool is_untrusted(const std::filesystem::path& path, const struct stat& entry) {
  struct stat folder {};
  return entry.st_uid != geteuid() && entry.st_uid != 0 &&
         stat((path.parent_path() / ".").c_str(), &folder) == 0 &&
         (folder.st_mode & S_IWOTH) != 0 && folder.st_uid != entry.st_uid;
}

tl::expected<bool, std::string> has_our_table(const std::filesystem::path& path) {
  const auto text = read_toml(path, "project file", kLargestPolicyMib);
  if (!text) {
    return tl::make_unexpected(text.error());
  }
  const TomlFile file(path.string(), *text);
  if (const std::optional<std::string>& error = file.error()) {
    return tl::make_unexpected(*error);
  }
  return static_cast<bool>(file.root()["tool"]["snipgate"]);
}

tl::expected<bool, std::string> holds_a_policy(const std::filesystem::path& path) {
  struct stat entry {};
  if (lstat(path.c_str(), &entry) != 0) {
    if (errno == ENOENT) {
      return false;
    }
    return unreadable("policy", path, std::generic_category().message(errno));
  }
  // Opening a named pipe would wait for ever.
  if (std::error_code code; !std::filesystem::is_regular_file(path, code)) {
    return unreadable("policy", path, code ? code.message() : "it is not a regular file");
  }
  auto holds = path.filename() == kProjectFile ? has_our_table(path) : true;
  if (holds.value_or(false) && is_untrusted(path, entry)) {
    return tl::make_unexpected(
        fmt::format("{} is another user's, in a folder that anybody can write to", path.string()));
  }
  return holds;
}

}  // namespace

tl::expected<std::string, std::string> read_toml(const std::filesystem::path& path,
                                                 std::string_view noun, std::size_t most_mib) {
  // Not a stream: libc++'s takes an error for the end, and so a part of a policy for all of it.
  const auto close = [](std::FILE* opened) { std::fclose(opened); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (!file) {
    return unreadable(noun, path, std::generic_category().message(errno));
  }
  std::string text;
  for (std::array<char, 8192> block{}; std::feof(file.get()) == 0;) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) {
      return unreadable(noun, path, std::generic_category().message(errno));
    }
    if (text.size() > most_mib << 20U) {
      return unreadable(noun, path, fmt::format("it is larger than {} MiB", most_mib));
    }
  }
  return text;
}

bool means_a_profile(const std::string& word) {
  const std::vector<std::string_view> profiles = profile_names();
  std::error_code ignored;
  return std::ranges::find(profiles, word) != profiles.end() ||
         (word.find_first_of("./") == std::string::npos && !std::filesystem::exists(word, ignored));
}

tl::expected<std::optional<std::filesystem::path>, std::string> find_policy_file() {
  std::error_code code;
  std::filesystem::path folder = std::filesystem::current_path(code);
  if (code) {
    return tl::make_unexpected("cannot look for a policy from the working folder: " +
                               code.message());
  }
  for (std::filesystem::path up;; up /= "..", folder = folder.parent_path()) {
    for (const std::string_view name : {kOwnFile, kProjectFile}) {
      const tl::expected<bool, std::string> holds = holds_a_policy(up / name);
      if (!holds) {
        return tl::make_unexpected(holds.error());
      }
      if (*holds) {
        return up / name;
      }
    }
    if (!folder.has_relative_path()) {
      return std::nullopt;
    }
  }
}

}  // namespace snipgate
