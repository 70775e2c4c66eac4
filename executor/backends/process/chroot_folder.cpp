#include "executor/backends/process/chroot_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include "executor/backends/process/mounts.h"

namespace snipgate::executor {
namespace {

namespace fs = std::filesystem;

// A tmpfs in the temporary folder. All other mounts are beneath it, and go with it.
constexpr const char* kMounts = "/mounts";

bool unmount(const std::string& path) {
  return umount2(path.c_str(), MNT_DETACH | UMOUNT_NOFOLLOW) == 0;
}

bool clean(const TemporaryFolder& site) {
  const std::string mounts = site.path + kMounts;
  unmount(mounts);
  return rmdir(mounts.c_str()) == 0 || errno == ENOENT;
}

// These releases leave statfs's flags unset. A writable folder would answer ENOENT.
bool refuses_changes(const std::string& folder) {
  return rmdir((folder + "/.snipgate-absent").c_str()) != 0 && errno == EROFS;
}

bool bind_mount(const std::string& source, const std::string& target) {
  return mount(source.c_str(), target.c_str(), nullptr, MS_BIND, nullptr) == 0;
}

}  // namespace

ChrootFolder::~ChrootFolder() {
  if (site_ && clean(*site_)) {
    rmdir(site_->path.c_str());
  }
}

std::string ChrootFolder::part(const char* name) const {
  return fmt::format("{}{}/{}", site_->path, kMounts, name);
}

// An overlay needs two layers. Its options could not hold every path, hence the bind mount.
bool ChrootFolder::mount_folder(const std::string& source, const std::string& target) const {
  const std::string layers = fmt::format("lowerdir={}:{}", part("empty"), part("layer"));
  return bind_mount(source, part("layer")) &&
         mount("overlay", target.c_str(), "overlay", MS_RDONLY | MS_NOSUID, layers.c_str()) == 0 &&
         unmount(part("layer")) && refuses_changes(target);
}

bool ChrootFolder::mount_in_root(const std::string& path) const {
  const std::string target = root_ + path;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_directory(status)) {
    return mount_folder(path, target);
  }
  if (fs::is_character_file(status)) {
    return bind_mount(path, target);
  }
  const fs::path file(path);
  if (!mount_folder(file.parent_path(), part("view")) ||
      !bind_mount(part("view") / file.filename(), target) || !unmount(part("view"))) {
    return false;
  }
  errno = EPERM;
  return !Descriptor(open(target.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)) && errno == EROFS;
}

// An overlay shows one file system, without the mounts on it.
bool ChrootFolder::mount_inner_mounts(const RootLayout& layout) const {
  MountList list(Descriptor(open("/proc/self", O_RDONLY | O_DIRECTORY | O_CLOEXEC)));
  std::set<std::string> inner;
  while (const char* found = list.next()) {
    const std::string path = found;
    const auto holds_it = [&path](const auto& it) {
      return it.second.is_mounted() && path.starts_with(it.first + '/');
    };
    if (std::ranges::any_of(layout, holds_it) && access(found, F_OK) == 0) {
      inner.insert(path);
    }
  }
  return list.is_complete() &&
         std::ranges::all_of(inner, [this](const std::string& it) { return mount_in_root(it); });
}

bool ChrootFolder::build(const RootLayout& layout) {
  site_ = make_temporary_folder("", "snipgate-root-", clean);
  if (!site_) {
    return false;
  }
  root_ = part("root");
  const auto make_part = [this](const char* name) { return mkdir(part(name).c_str(), 0755) == 0; };
  const auto create = [this](const auto& it) {
    return it.second.create((part("frame") + it.first).c_str());
  };
  const auto fill = [this](const auto& it) {
    return !it.second.is_mounted() || mount_in_root(it.first);
  };
  return make_part("") && mount("tmpfs", part("").c_str(), "tmpfs", MS_NOSUID, "mode=700") == 0 &&
         std::ranges::all_of(std::array{"empty", "layer", "view", "frame", "root"}, make_part) &&
         std::ranges::all_of(layout, create) && mount_folder(part("frame"), root_) &&
         std::ranges::all_of(layout, fill) && mount_inner_mounts(layout);
}

// The ways out of a chroot take a capability or a descriptor of a folder outside, and the sandbox
// gets neither.
bool ChrootFolder::enter() const { return chroot(root_.c_str()) == 0 && chdir("/") == 0; }

}  // namespace snipgate::executor
