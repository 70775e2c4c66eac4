// Namespaces, and a read-only root that holds nothing but the runtime.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "executor/backends/process/visible_paths.h"

namespace snipgate::executor {

enum class NamespaceMode : std::uint8_t {
  kNone,
  // By way of a user namespace, which needs no privilege where the host allows one.
  kUser,
  // By CAP_SYS_ADMIN.
  kPrivileged,
};

// The modes worth trying for this user, best first, without kNone.
std::vector<NamespaceMode> namespace_modes();
unsigned long clone_flags(NamespaceMode mode);

// Planned in the host, where allocating is safe, and carried out between clone and exec.
class PrivateRoot {
 public:
  // Each mount point is an empty folder at the top.
  explicit PrivateRoot(const std::vector<VisiblePath>& paths,
                       const std::vector<std::string>& mount_points = {});

  // Call in a process cloned with `clone_flags(mode)`. Async-signal-safe; false leaves errno set.
  bool enter(NamespaceMode mode) const;

 private:
  struct Entry {
    enum class Kind : std::uint8_t { kFolder, kLink, kMountedFolder, kMountedFile };
    Kind kind = Kind::kFolder;
    std::string link_target;
  };

  void plan(const std::string& path);
  bool map_user() const;
  static bool create(const std::string& path, const Entry& entry);

  // By absolute path without links, so that a folder comes before what is in it.
  std::map<std::string, Entry> entries_;
  std::string user_map_;
  std::string group_map_;
};

}  // namespace snipgate::executor
