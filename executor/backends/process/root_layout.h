// What a private root consists of.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "executor/backends/process/visible_paths.h"

namespace snipgate::executor {

struct RootEntry {
  enum class Kind : std::uint8_t { kFolder, kLink, kMountedFolder, kMountedFile };
  Kind kind = Kind::kFolder;
  std::string link_target;

  bool is_mounted() const { return kind == Kind::kMountedFolder || kind == Kind::kMountedFile; }
  // Makes the link, or an empty folder or file. Async-signal-safe; false leaves errno set.
  bool create(const char* path) const;
};

// By absolute path without links, so that a folder comes before what is in it.
using RootLayout = std::map<std::string, RootEntry>;

// Each mount point is an empty folder at the top.
RootLayout lay_out_root(const std::vector<VisiblePath>& paths,
                        const std::vector<std::string>& mount_points);

}  // namespace snipgate::executor
