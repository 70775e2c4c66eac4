#include "executor/backends/process/mounts.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "executor/backends/process/recent_linux.h"

namespace snipgate::executor {
namespace {

bool set_read_only_at_once() {
  // struct mount_attr and its flags, which older C libraries do not declare.
  struct {
    std::uint64_t set, clear, propagation, user_namespace;
  } attributes{};
  constexpr std::uint64_t kReadOnlyAndNoSetuid = 3;
  constexpr unsigned kRecursive = 0x8000;
  attributes.set = kReadOnlyAndNoSetuid;
  return syscall(SYS_mount_setattr, AT_FDCWD, "/", kRecursive, &attributes, sizeof attributes) == 0;
}

// A user namespace may not clear the flags that a mount came with.
void remount(const char* path, bool read_only) {
  struct statfs status {};
  if (statfs(path, &status) == 0) {
    const unsigned long kept = ((status.f_flags & ST_NODEV) != 0 ? MS_NODEV : 0) |
                               ((status.f_flags & ST_NOEXEC) != 0 ? MS_NOEXEC : 0);
    mount(nullptr, path, nullptr,
          MS_REMOUNT | MS_BIND | MS_NOSUID | kept | (read_only ? MS_RDONLY : 0), nullptr);
  }
}

bool is_read_only(const char* path) {
  struct statfs status {};
  errno = EPERM;
  return statfs(path, &status) == 0 && (status.f_flags & ST_RDONLY) != 0;
}

// Errors are left to the second pass, since a mount that another covers cannot be reached.
bool remount_one_by_one(const Descriptor& process) {
  MountList changing(process);
  while (const char* path = changing.next()) {
    remount(path, true);
  }
  MountList checking(process);
  while (const char* path = checking.next()) {
    if (!is_read_only(path) && errno != ENOENT) {
      return false;
    }
  }
  return checking.is_complete() && is_read_only("/");
}

// Linux lets a device on a read-only mount be written, and gVisor does not.
void free_devices() {
  for (const char* path : {"/dev/null", "/dev/full"}) {
    if (const Descriptor device(open(path, O_WRONLY | O_CLOEXEC)); !device && errno == EROFS) {
      remount(path, false);
    }
  }
}

}  // namespace

MountList::MountList(const Descriptor& process)
    : file_(openat(process.get(), "mountinfo", O_RDONLY | O_CLOEXEC)) {}

int MountList::next_byte() {
  if (position_ == size_) {
    const ssize_t size = read(file_.get(), unread_.data(), unread_.size());
    if (size <= 0) {
      is_complete_ = size == 0;
      return -1;
    }
    size_ = static_cast<std::size_t>(size);
    position_ = 0;
  }
  return static_cast<unsigned char>(unread_[position_++]);
}

const char* MountList::next() {
  constexpr int kFieldsBefore = 4;
  std::size_t length = 0;
  for (int field = 0, byte = next_byte(); byte != '\n'; byte = next_byte()) {
    if (byte < 0 || length + 1 == path_.size()) {
      return nullptr;
    }
    if (byte == ' ') {
      ++field;
    } else if (field == kFieldsBefore) {
      // White space and the backslash are written as three octal digits.
      if (byte == '\\') {
        byte = 0;
        for (int digit = 0; digit < 3; ++digit) {
          byte = (byte * 8) + (next_byte() - '0');
        }
      }
      path_[length++] = static_cast<char>(byte);
    }
  }
  path_[length] = '\0';
  return path_.data();
}

bool make_root_read_only(const Descriptor& process) {
  // Linux before 5.12 and gVisor lack mount_setattr, and a container's profile may not know it.
  if (!set_read_only_at_once() && !remount_one_by_one(process)) {
    return false;
  }
  free_devices();
  return true;
}

}  // namespace snipgate::executor
