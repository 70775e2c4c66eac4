// The calls by which emscripten's C library reads files, passed on to src/imports.ts. Nothing can
// be written. Like a system call, each gives a negative errno if it fails.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "js/wasm/exchange.h"

// Those that write a text end it with a NUL. At the end of a folder, the name is empty.
SNIPGATE_IMPORT(open) int host_open(const char* path, bool is_folder);
SNIPGATE_IMPORT(next_name) int host_next_name(int folder, char* name, std::size_t room);
SNIPGATE_IMPORT(real_path) int host_real_path(const char* path, char* real, std::size_t room);
SNIPGATE_IMPORT(status) int host_status(const char* path, bool follows, std::uint64_t* fields);
SNIPGATE_IMPORT(user) int host_user();

namespace {

int fill_status(const char* path, bool follows, struct stat& status) {
  std::array<std::uint64_t, 5> fields{};
  const int result = host_status(path, follows, fields.data());
  status = {};
  status.st_mode = static_cast<mode_t>(fields[0]);
  status.st_uid = static_cast<uid_t>(fields[1]);
  status.st_size = static_cast<off_t>(fields[2]);
  status.st_dev = static_cast<dev_t>(fields[3]);
  status.st_ino = static_cast<ino_t>(fields[4]);
  return result;
}

}  // namespace

// The C library chose the names.
// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
extern "C" {

int __syscall_openat(int folder, const char* path, int flags, ...) {
  if (folder != AT_FDCWD || (flags & O_ACCMODE) != O_RDONLY) {
    return -ENOTSUP;
  }
  return host_open(path, (flags & O_DIRECTORY) != 0);
}

int __syscall_stat64(const char* path, struct stat* status) {
  return fill_status(path, true, *status);
}

int __syscall_lstat64(const char* path, struct stat* status) {
  return fill_status(path, false, *status);
}

// One entry at a time, of unknown type.
int __syscall_getdents64(int folder, dirent* entry, std::size_t /*room*/) {
  *entry = {};
  entry->d_reclen = sizeof *entry;
  const int result = host_next_name(folder, entry->d_name, sizeof entry->d_name);
  return result < 0 || entry->d_name[0] == '\0' ? result : entry->d_reclen;
}

int __syscall_getcwd(char* path, std::size_t room) {
  const int result = host_real_path(".", path, room);
  return result < 0 ? result : static_cast<int>(std::strlen(path) + 1);
}

// Only standard input is ever duplicated, and the host never closes that.
int __syscall_fcntl64(int descriptor, int command, ...) {
  return command == F_DUPFD_CLOEXEC && descriptor == 0 ? descriptor : -ENOTSUP;
}

int __syscall_geteuid32() { return host_user(); }

// The library's own goes link by link, which does not suit Windows.
char* realpath(const char* path, char* real) {
  std::array<char, PATH_MAX> found{};
  if (const int result = host_real_path(path, found.data(), found.size()); result < 0) {
    errno = -result;
    return nullptr;
  }
  return real != nullptr ? static_cast<char*>(std::memcpy(real, found.data(), found.size()))
                         : strdup(found.data());
}

}  // extern "C"
// NOLINTEND(clang-diagnostic-reserved-identifier)
