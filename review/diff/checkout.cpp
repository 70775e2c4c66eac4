#include "review/diff/checkout.h"

#include <fmt/format.h>

#include <fstream>
#include <utility>

namespace snipgate::diff {
namespace {

namespace fs = std::filesystem;

// As in Linux.
constexpr std::size_t kMostLinks = 40;

}  // namespace

Checkout::Checkout(Commit commit) : commit_(std::move(commit)) {
  folders_[""] = {TreeEntry::Kind::kFolder, commit_.hash()};
}

Checkout::Fetched Checkout::fetch(const fs::path& path) {
  std::size_t links = 0;
  return follow({"", folders_.at("")}, path, links);
}

tl::expected<const TreeEntries*, std::string> Checkout::list(const Place& folder) {
  const std::string& object = folder.entry.object;
  if (const auto held = listings_.find(object); held != listings_.end()) {
    return &held->second;
  }
  return commit_.list(object).map([&](TreeEntries&& entries) -> const TreeEntries* {
    return &(listings_[object] = std::move(entries));
  });
}

Checkout::Fetched Checkout::follow(Place from, const fs::path& path, std::size_t& links) {
  if (path.is_absolute()) {
    return tl::make_unexpected(fmt::format("{} is an absolute path", path.string()));
  }
  // The system would stop reading there, and open another path than we followed.
  if (path.native().find('\0') != std::string::npos) {
    return tl::make_unexpected("the path holds a null character");
  }
  for (const fs::path& name : path) {
    if (from.entry.kind != TreeEntry::Kind::kFolder) {
      return std::nullopt;
    }
    if (name == "..") {
      if (from.path.empty()) {
        return tl::make_unexpected("it leads out of the repository");
      }
      from = {from.path.parent_path(), folders_.at(from.path.parent_path())};
    } else if (!name.empty() && name != ".") {
      Fetched next = step(from, name.string(), links);
      if (!next || !*next) {
        return next;
      }
      from = **std::move(next);
    }
  }
  return from;
}

Checkout::Fetched Checkout::step(const Place& folder, const std::string& name, std::size_t& links) {
  const auto entries = list(folder);
  if (!entries) {
    return tl::make_unexpected(entries.error());
  }
  const auto found = (*entries)->find(name);
  if (found == (*entries)->end()) {
    return std::nullopt;
  }
  const Place place{folder.path / name, found->second};
  const fs::path copy = root() / place.path;
  const auto unwritten = [&copy] { return tl::make_unexpected("cannot write " + copy.string()); };
  std::error_code error;
  if (place.entry.kind == TreeEntry::Kind::kSubmodule) {
    return tl::make_unexpected(fmt::format("{} is a submodule", place.path.string()));
  }
  if (place.entry.kind == TreeEntry::Kind::kFolder) {
    folders_[place.path] = place.entry;
    fs::create_directory(copy, error);
    return error ? Fetched(unwritten()) : place;
  }
  const auto content = commit_.read(place.entry.object);
  if (!content) {
    return tl::make_unexpected(content.error());
  }
  if (place.entry.kind == TreeEntry::Kind::kFile) {
    std::ofstream stream(copy, std::ios::binary);
    return (stream << *content).flush() ? Fetched(place) : unwritten();
  }
  if (++links > kMostLinks) {
    return tl::make_unexpected("its links go round in a circle");
  }
  Fetched target = follow(folder, *content, links);
  if (target && !*target) {
    return tl::make_unexpected(fmt::format("the link {} leads nowhere", place.path.string()));
  }
  if (target && !fs::is_symlink(fs::symlink_status(copy, error))) {
    fs::create_symlink(*content, copy, error);
    return error ? Fetched(unwritten()) : target;
  }
  return target;
}

}  // namespace snipgate::diff
