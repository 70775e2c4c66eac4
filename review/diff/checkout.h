// The few files of a commit that a policy needs, in a temporary folder.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <tl/expected.hpp>

#include "base/temporary_folder.h"
#include "review/diff/git.h"

namespace snipgate::diff {

// Once a path has been fetched, opening it under `root()` stays under `root()`, and gives what the
// commit has there. So the ordinary loader can read it, and never sees the work tree.
class Checkout {
 public:
  // Where a path leads, from the top and without links.
  struct Place {
    std::filesystem::path path;
    TreeEntry entry;
  };
  // Nothing if the commit has no such path.
  using Fetched = tl::expected<std::optional<Place>, std::string>;

  explicit Checkout(Commit commit);

  // Empty if the folder could not be made.
  const std::filesystem::path& root() const { return root_.path(); }

  // `path` starts at the top. One that leaves the commit on its way is an error.
  Fetched fetch(const std::filesystem::path& path);
  tl::expected<const TreeEntries*, std::string> list(const Place& folder);

 private:
  Fetched follow(Place from, const std::filesystem::path& path, std::size_t& links);
  Fetched step(const Place& folder, const std::string& name, std::size_t& links);

  Commit commit_;
  TemporaryFolder root_{"snipgate-diff-"};
  // The folders that were passed, by their path, and their entries, by their object.
  std::map<std::filesystem::path, TreeEntry> folders_;
  std::map<std::string, TreeEntries> listings_;
};

}  // namespace snipgate::diff
