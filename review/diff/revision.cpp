#include "review/diff/revision.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "analyzer/policy/policy_file.h"
#include "analyzer/policy/policy_loader.h"
#include "analyzer/policy/toml_section.h"
#include "base/contains.h"
#include "base/replace_all.h"
#include "review/diff/checkout.h"

namespace snipgate::diff {
namespace {

namespace fs = std::filesystem;

// More than the loader follows, so that the error is the loader's.
constexpr std::size_t kMostFiles = 40;
constexpr std::size_t kShortestHash = 7;

struct InRepository {
  fs::path top;
  fs::path path;
};

// A link inside the work tree is not followed, and a submodule is not entered. The change under
// review could add either, to have its policy compared with the history of another file.
std::optional<InRepository> locate(const fs::path& target, const fs::path& working) {
  std::optional<InRepository> found;
  fs::path walked;
  for (const fs::path& name : target) {
    walked /= name;
    std::error_code ignored;
    if (found && fs::is_symlink(walked, ignored)) {
      break;
    }
    const bool holds_working = !working.lexically_relative(walked).string().starts_with("..");
    if (found && !holds_working ? fs::is_directory(walked / ".git", ignored)
                                : fs::exists(walked / ".git", ignored)) {
      found = {walked, target.lexically_relative(walked).lexically_normal()};
    }
  }
  return found;
}

// The parsed argument OLD.
struct RevisionPath {
  std::string revision;
  fs::path top;
  // From the top: a file, or the folder to search from.
  fs::path path;
  bool is_file = false;
  // Whether it was written as "REV:PATH". No other policy is then looked for.
  bool has_explicit_path = false;
};

// The first colon outside braces; `main@{2031-05-01 10:00}` has none.
std::size_t colon_in(std::string_view word) {
  for (std::size_t at = 0; at < word.size(); ++at) {
    if (word[at] == ':') {
      return at;
    }
    at = word[at] == '{' ? std::min(word.find('}', at), word.size()) : at;
  }
  return word.size();
}

tl::expected<RevisionPath, std::string> parse_revision(const std::string& word,
                                                       const std::optional<fs::path>& new_file) {
  const std::size_t colon = colon_in(word);
  const std::string revision = word.substr(0, colon);
  const std::string path = word.substr(std::min(colon + 1, word.size()));
  std::error_code error;
  const fs::path working = fs::current_path(error);
  const auto find = [&](const fs::path& name) {
    const fs::path target = (working / name).lexically_normal();
    const std::optional<InRepository> found = locate(target, working);
    // A link from outside can lead to the middle of a work tree.
    return found ? found
                 : locate(fs::weakly_canonical(target.parent_path(), error) / target.filename(),
                          working);
  };
  // As in git, only a path that starts with `./` or `../` is not from the top.
  const bool from_top = !path.empty() && !path.starts_with("./") && !path.starts_with("../") &&
                        !path.starts_with('/');
  const fs::path place = from_top ? "." : !path.empty() ? fs::path(path) : new_file.value_or(".");
  std::optional<InRepository> found = find(place);
  if (!found && from_top && new_file) {
    found = find(*new_file);
  }
  if (!found) {
    return tl::make_unexpected(fmt::format("{} is not in a git repository",
                                           place == "." ? "the working folder" : place.string()));
  }
  return RevisionPath{revision, found->top, from_top ? fs::path(path) : found->path,
                      !path.empty() || new_file.has_value(), !path.empty()};
}

// Fetches a policy, and all that the loader will read for it.
class PolicyFetcher {
 public:
  explicit PolicyFetcher(Checkout& checkout) : checkout_(checkout) {}

  const std::optional<std::string>& error() const { return error_; }

  // As `check` decides it.
  bool holds_a_policy(const fs::path& path) {
    if (!fetch(path)) {
      return false;
    }
    const std::optional<TomlFile> file =
        path.filename() == kProjectFile ? parse(path) : std::nullopt;
    return !file || file->root()["tool"]["snipgate"];
  }

  std::optional<fs::path> nearest(fs::path folder) {
    for (folder = (folder / "").lexically_normal().parent_path();; folder = folder.parent_path()) {
      for (const std::string_view name : {std::string_view("snipgate.toml"), kProjectFile}) {
        if (fs::path path = (folder / name).lexically_normal(); holds_a_policy(path)) {
          return path;
        }
      }
      if (folder.empty() || error_) {
        return std::nullopt;
      }
    }
  }

  // What is missing or malformed is left for the loader to report.
  void fetch_with_parents(const fs::path& path) {
    const std::optional<TomlFile> file =
        ++files_ <= kMostFiles && fetch(path) ? parse(path) : std::nullopt;
    if (!file) {
      return;
    }
    const toml::node_view<const toml::node> root(&file->root());
    for (const auto& policy : {root, root["tool"]["snipgate"]}) {
      const std::string parent = policy["extends"].value_or(std::string());
      if (parent.ends_with(".toml") || parent.find('/') != std::string::npos) {
        fetch_with_parents(path.parent_path() / parent);
      }
      if (const toml::array* folders = policy["libraries"]["tables"].as_array()) {
        for (const toml::node& folder : *folders) {
          tables(path.parent_path() / folder.value_or(std::string()));
        }
      }
    }
  }

 private:
  void fail(const fs::path& path, std::string_view cause) {
    error_ = error_.value_or(fmt::format("cannot read {}: {}", path.string(), cause));
  }

  std::optional<Checkout::Place> fetch(const fs::path& path) {
    Checkout::Fetched fetched = checkout_.fetch(path);
    if (!fetched) {
      fail(path, fetched.error());
    }
    return std::move(fetched).value_or(std::nullopt);
  }

  // We must not miss a path that the loader would follow, so what we cannot read is an error.
  std::optional<TomlFile> parse(const fs::path& path) {
    const auto text = read_toml(checkout_.root() / path, "policy", kLargestPolicyMib);
    std::optional<TomlFile> file;
    if (text) {
      file.emplace((checkout_.root() / path).string(), *text);
    }
    if (const std::optional<std::string> error = file ? file->error() : text.error()) {
      error_ = error_.value_or(*error);
      file.reset();
    }
    return file;
  }

  void tables(const fs::path& folder) {
    for (const char* part : {"libraries", "members"}) {
      const std::optional<Checkout::Place> place = fetch(folder / part);
      if (!place || place->entry.kind != TreeEntry::Kind::kFolder) {
        continue;
      }
      const auto entries = checkout_.list(*place);
      if (!entries) {
        return fail(folder, entries.error());
      }
      for (const auto& [name, entry] : **entries) {
        if (name.ends_with(".toml")) {
          fetch(place->path / name);
        }
      }
    }
  }

  Checkout& checkout_;
  std::size_t files_ = 0;
  std::optional<std::string> error_;
};

tl::expected<OldPolicy, std::string> load_from(Checkout& checkout, const RevisionPath& wanted) {
  PolicyFetcher fetcher(checkout);
  const bool is_there = wanted.is_file && fetcher.holds_a_policy(wanted.path);
  if (wanted.has_explicit_path && !is_there && !fetcher.error()) {
    return tl::make_unexpected(
        fmt::format("`{}` has no policy at {}", wanted.revision, wanted.path.string()));
  }
  const std::optional<fs::path> file =
      is_there ? wanted.path
               : fetcher.nearest(wanted.is_file ? wanted.path.parent_path() : wanted.path);
  if (file) {
    fetcher.fetch_with_parents(*file);
  }
  if (const std::optional<std::string>& error = fetcher.error()) {
    return tl::make_unexpected(fmt::format("at `{}`, {}", wanted.revision, *error));
  }
  const std::string label = file ? wanted.revision + ":" + file->string() : "data";
  std::string note;
  if (!is_there && (wanted.is_file || !file)) {
    note = fmt::format("`{}` has no policy {}, so the old one is what `check` would have used: {}",
                       wanted.revision, wanted.is_file ? "at " + wanted.path.string() : "file",
                       file ? file->string() : "the profile `data`");
  }
  return side_of(file ? load_policy_file(checkout.root() / *file) : load_profile(label), label)
      .map([&note](Side&& side) {
        return OldPolicy{std::move(side), note};
      });
}

}  // namespace

tl::expected<OldPolicy, std::string> old_policy(const std::string& word,
                                                const std::optional<fs::path>& new_file) {
  const auto as_old = [](Side&& side) { return OldPolicy{std::move(side)}; };
  const std::vector<std::string_view> profiles = profile_names();
  if (contains(profiles, word)) {
    return side_of(load_profile(word), word).map(as_old);
  }
  const tl::expected<RevisionPath, std::string> wanted = parse_revision(word, new_file);
  tl::expected<Commit, std::string> commit =
      wanted.and_then([](const RevisionPath& it) { return Commit::find(it.top, it.revision); });
  if (std::error_code ignored; fs::exists(word, ignored) && !fs::is_directory(word, ignored)) {
    // The change under review may have added a file that is named like its base.
    const bool is_hash = word.size() >= kShortestHash &&
                         word.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (commit || is_hash) {
      return tl::make_unexpected(
          fmt::format("`{0}` may be a file or a revision; write `./{0}` for the file, or `{0}:` "
                      "for the revision",
                      word));
    }
    return side_in_file(word).map(as_old);
  }
  if (!commit) {
    return tl::make_unexpected(fmt::format("`{}` is no profile ({}) and no file, and {}", word,
                                           fmt::join(profiles, ", "), commit.error()));
  }
  Checkout checkout(*std::move(commit));
  if (checkout.root().empty()) {
    return tl::make_unexpected("cannot make a temporary folder for the files of a revision");
  }
  return load_from(checkout, *wanted).map_error([&](std::string message) {
    // The temporary folder means nothing to the reader.
    replace_all(message, (checkout.root() / "").string(), wanted->revision + ":");
    return message;
  });
}

}  // namespace snipgate::diff
