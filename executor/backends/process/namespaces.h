// Namespaces, and a read-only root that holds nothing but the runtime.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "executor/backends/process/chroot_folder.h"
#include "executor/backends/process/root_layout.h"

namespace snipgate::executor {

enum class NamespaceMode : std::uint8_t {
  kNone,
  // By way of a user namespace, which needs no privilege where the host allows one.
  kUser,
  // By CAP_SYS_ADMIN.
  kPrivileged,
  // By CAP_SYS_ADMIN, and only where the kernel has no mount namespaces.
  kChroot,
};

bool has_mount_namespaces();
// The modes worth trying for this user, best first, without kNone.
std::vector<NamespaceMode> namespace_modes();
unsigned long clone_flags(NamespaceMode mode);

// Planned in the host, where allocating is safe, and carried out between clone and exec. Has
// to outlive the sandbox's processes.
class PrivateRoot {
 public:
  // Each mount point is an empty folder at the top.
  explicit PrivateRoot(const std::vector<VisiblePath>& paths,
                       const std::vector<std::string>& mount_points = {});

  // Before each attempt. False leaves errno set.
  bool plan(NamespaceMode mode);
  // Call in a process cloned with `clone_flags(mode)`. Async-signal-safe; false leaves errno set.
  bool enter(NamespaceMode mode) const;

 private:
  bool map_user() const;
  bool build_and_pivot() const;

  RootLayout layout_;
  ChrootFolder chroot_folder_;
  std::string user_map_;
  std::string group_map_;
};

}  // namespace snipgate::executor
