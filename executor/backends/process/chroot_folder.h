// A private root for older releases of gVisor, which have no mount namespaces and cannot make a
// mount read-only. The host mounts it in a temporary folder, out of overlays with no upper layer.
#pragma once

#include <optional>
#include <string>

#include "executor/backends/process/root_layout.h"
#include "executor/backends/process/temporary_folder.h"

namespace snipgate::executor {

class ChrootFolder {
 public:
  ChrootFolder() = default;
  ChrootFolder(const ChrootFolder&) = delete;
  ChrootFolder& operator=(const ChrootFolder&) = delete;
  ~ChrootFolder();

  // Call it once. It takes CAP_SYS_ADMIN. False leaves errno set.
  bool build(const RootLayout& layout);
  // Async-signal-safe; false leaves errno set.
  bool enter() const;

 private:
  std::string part(const char* name) const;
  bool mount_folder(const std::string& source, const std::string& target) const;
  bool mount_in_root(const std::string& path) const;
  bool mount_inner_mounts(const RootLayout& layout) const;

  std::optional<TemporaryFolder> site_;
  std::string root_;
};

}  // namespace snipgate::executor
