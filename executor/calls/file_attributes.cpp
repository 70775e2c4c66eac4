#include "executor/calls/file_attributes.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <vector>

#include "base/descriptor.h"
#include "executor/frames.h"

namespace snipgate::executor {
namespace {

timespec time_from(std::uint64_t bits) {
  const std::chrono::nanoseconds time(static_cast<std::int64_t>(bits));
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return {seconds.count(), (time - seconds).count()};
}

// The owner can always read a file and empty a folder, and the top folder stays closed to others.
bool set_mode(const Descriptor& file, int workspace, std::uint64_t mode) {
  struct stat status {};
  struct stat top {};
  if (fstat(file.get(), &status) != 0 || fstat(workspace, &top) != 0) {
    return false;
  }
  const mode_t kept = S_ISDIR(status.st_mode) ? S_IRWXU : S_IRUSR;
  return status.st_ino == top.st_ino ||
         fchmod(file.get(), static_cast<mode_t>(mode & ACCESSPERMS) | kept) == 0;
}

bool set_attributes(int workspace, const std::string& path,
                    const std::vector<std::uint64_t>& numbers) {
  const open_how how{.flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
                     .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV};
  const Descriptor file(
      static_cast<int>(syscall(SYS_openat2, workspace, path.c_str(), &how, sizeof how)));
  if (!file || numbers.size() == 1) {
    return file && set_mode(file, workspace, numbers.front());
  }
  const std::array times = {time_from(numbers.front()), time_from(numbers.back())};
  return futimens(file.get(), times.data()) == 0;
}

}  // namespace

std::optional<std::string> set_file_attributes(int workspace, std::string_view request) {
  const auto fields = decode_fields(request, 3);
  if (!fields || fields->size() < 2) {
    return std::nullopt;
  }
  const std::string path(fields->front());
  const auto numbers = decode_numbers(request.substr(kSizeBytes + path.size()), fields->size() - 1);
  if (!numbers) {
    return std::nullopt;
  }
  if (workspace < 0) {
    return encode_fields({""});
  }
  return encode_fields({std::to_string(set_attributes(workspace, path, *numbers) ? 0 : errno)});
}

}  // namespace snipgate::executor
