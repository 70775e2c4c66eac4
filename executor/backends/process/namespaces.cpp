#include "executor/backends/process/namespaces.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>

#include "base/descriptor.h"
#include "executor/backends/process/mounts.h"

namespace snipgate::executor {
namespace {

constexpr int kNobody = 65534;
// The new root is built over a folder that every host has and no runtime is in, so that nothing has
// to be made on the host's disk.
constexpr const char* kBuildSite = "/proc";
constexpr std::string_view kHostName = "sandbox";

bool write_setting(const char* path, std::string_view text) {
  const Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
  return file && write(file.get(), text.data(), text.size()) == std::ssize(text);
}

bool stop_propagation() {
  const auto make_private = [] {
    return mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
  };
  // gVisor gives the mount namespace of a clone to the old user namespace, and a second to ours.
  return make_private() || (errno == EPERM && unshare(CLONE_NEWNS) == 0 && make_private());
}

}  // namespace

bool has_mount_namespaces() {
  // Without them, CLONE_NEWNS succeeds and does nothing.
  return access("/proc/self/ns", F_OK) != 0 || access("/proc/self/ns/mnt", F_OK) == 0 ||
         errno != ENOENT;
}

std::vector<NamespaceMode> namespace_modes() {
  if (!has_mount_namespaces()) {
    return {NamespaceMode::kChroot};
  }
  if (geteuid() == 0) {
    return {NamespaceMode::kUser, NamespaceMode::kPrivileged};
  }
  return {NamespaceMode::kUser};
}

unsigned long clone_flags(NamespaceMode mode) {
  if (mode == NamespaceMode::kNone) {
    return 0;
  }
  return CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS |
         (mode == NamespaceMode::kUser ? CLONE_NEWUSER : 0);
}

PrivateRoot::PrivateRoot(const std::vector<VisiblePath>& paths,
                         const std::vector<std::string>& mount_points)
    : layout_(lay_out_root(paths, mount_points)),
      user_map_(fmt::format("{} {} 1", kNobody, geteuid())),
      group_map_(fmt::format("{} {} 1", kNobody, getegid())) {}

bool PrivateRoot::plan(NamespaceMode mode) {
  return mode != NamespaceMode::kChroot || chroot_folder_.build(layout_);
}

bool PrivateRoot::map_user() const {
  // gVisor has no such setting. The filters deny setgroups anyway.
  return (write_setting("/proc/self/setgroups", "deny") || errno == ENOENT) &&
         write_setting("/proc/self/uid_map", user_map_) &&
         write_setting("/proc/self/gid_map", group_map_);
}

bool PrivateRoot::build_and_pivot() const {
  const Descriptor process(open("/proc/self", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!stop_propagation() ||
      mount("tmpfs", kBuildSite, "tmpfs", MS_NODEV, "mode=755,size=16m") != 0 ||
      chdir(kBuildSite) != 0) {
    return false;
  }
  for (const auto& [path, entry] : layout_) {
    const char* inside = path.c_str() + 1;
    if (!entry.create(inside) || (entry.is_mounted() && mount(path.c_str(), inside, nullptr,
                                                              MS_BIND | MS_REC, nullptr) != 0)) {
      return false;
    }
  }
  // Pivoting onto the same folder stacks the old root on the new one, from where it is detached.
  return syscall(SYS_pivot_root, ".", ".") == 0 && umount2(".", MNT_DETACH) == 0 &&
         make_root_read_only(process);
}

bool PrivateRoot::enter(NamespaceMode mode) const {
  umask(022);
  return (mode != NamespaceMode::kUser || map_user()) &&
         sethostname(kHostName.data(), kHostName.size()) == 0 &&
         (mode == NamespaceMode::kChroot ? chroot_folder_.enter() : build_and_pivot());
}

}  // namespace snipgate::executor
