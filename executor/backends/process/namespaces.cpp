#include "executor/backends/process/namespaces.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <deque>
#include <filesystem>
#include <string_view>

#include "base/descriptor.h"

namespace snipgate::executor {
namespace {

constexpr int kNobody = 65534;
constexpr int kMostLinks = 40;
// The new root is built over a folder that every host has and no runtime is in, so that nothing has
// to be made on the host's disk.
constexpr const char* kBuildSite = "/proc";
constexpr std::string_view kHostName = "sandbox";

bool write_setting(const char* path, std::string_view text) {
  const Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
  return file && write(file.get(), text.data(), text.size()) == std::ssize(text);
}

bool make_tree_read_only(const char* path) {
  // struct mount_attr and its flags, which older C libraries do not declare.
  struct {
    std::uint64_t set, clear, propagation, user_namespace;
  } attributes{};
  constexpr std::uint64_t kReadOnlyAndNoSetuid = 3;
  constexpr unsigned kRecursive = 0x8000;
  attributes.set = kReadOnlyAndNoSetuid;
  return syscall(SYS_mount_setattr, AT_FDCWD, path, kRecursive, &attributes, sizeof attributes) ==
         0;
}

}  // namespace

std::vector<NamespaceMode> namespace_modes() {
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
    : user_map_(fmt::format("{} {} 1", kNobody, geteuid())),
      group_map_(fmt::format("{} {} 1", kNobody, getegid())) {
  // The loader's built-in search path goes through these where /usr is merged.
  for (const char* path : {"/lib", "/lib64"}) {
    std::error_code error;
    if (const auto target = std::filesystem::read_symlink(path, error); !error) {
      entries_[path] = {Entry::Kind::kLink, target};
    }
  }
  for (const VisiblePath& visible : paths) {
    plan(visible.path);
  }
  for (const std::string& path : mount_points) {
    entries_.try_emplace(path);
  }
  // A mounted folder brings along what is in it.
  for (const auto& [path, entry] : entries_) {
    if (entry.kind == Entry::Kind::kMountedFolder) {
      entries_.erase(entries_.lower_bound(path + '/'), entries_.lower_bound(path + char{'/' + 1}));
    }
  }
}

// Resolves the path as the kernel would, and notes each folder and link on the way.
void PrivateRoot::plan(const std::string& path) {
  namespace fs = std::filesystem;
  const fs::path whole(path);
  std::deque<fs::path> parts(whole.begin(), whole.end());
  fs::path reached = "/";
  for (int links = 0; !parts.empty();) {
    const fs::path part = std::move(parts.front());
    parts.pop_front();
    if (part.empty() || part == ".") {
      continue;
    }
    const fs::path next = part == ".." ? reached.parent_path() : reached / part;
    std::error_code error;
    const fs::file_status status = fs::symlink_status(next, error);
    if (error || links > kMostLinks) {
      return;
    }
    if (fs::is_symlink(status)) {
      const fs::path target = fs::read_symlink(next, error);
      entries_[next] = {Entry::Kind::kLink, target};
      parts.insert(parts.begin(), target.begin(), target.end());
      ++links;
    } else {
      reached = next;
      if (reached != "/") {
        entries_.try_emplace(reached);
      }
    }
  }
  if (reached != "/") {
    std::error_code error;
    entries_[reached].kind =
        fs::is_directory(reached, error) ? Entry::Kind::kMountedFolder : Entry::Kind::kMountedFile;
  }
}

bool PrivateRoot::map_user() const {
  return write_setting("/proc/self/setgroups", "deny") &&
         write_setting("/proc/self/uid_map", user_map_) &&
         write_setting("/proc/self/gid_map", group_map_);
}

bool PrivateRoot::create(const std::string& path, const Entry& entry) {
  const char* inside = path.c_str() + 1;
  if (entry.kind == Entry::Kind::kLink) {
    return symlink(entry.link_target.c_str(), inside) == 0;
  }
  const int made = entry.kind == Entry::Kind::kMountedFile ? mknod(inside, S_IFREG | 0444, 0)
                                                           : mkdir(inside, 0755);
  return made == 0 && (entry.kind == Entry::Kind::kFolder ||
                       mount(path.c_str(), inside, nullptr, MS_BIND | MS_REC, nullptr) == 0);
}

bool PrivateRoot::enter(NamespaceMode mode) const {
  umask(022);
  if ((mode == NamespaceMode::kUser && !map_user()) ||
      sethostname(kHostName.data(), kHostName.size()) != 0 ||
      mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      mount("tmpfs", kBuildSite, "tmpfs", MS_NODEV, "mode=755,size=1m") != 0 ||
      chdir(kBuildSite) != 0) {
    return false;
  }
  for (const auto& [path, entry] : entries_) {
    if (!create(path, entry)) {
      return false;
    }
  }
  // Pivoting onto the same folder stacks the old root on the new one, from where it is detached.
  return make_tree_read_only(".") && syscall(SYS_pivot_root, ".", ".") == 0 &&
         umount2(".", MNT_DETACH) == 0;
}

}  // namespace snipgate::executor
