#include "worker/config/state_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <thread>

#include "base/random_name.h"

namespace snipgate::worker {
namespace {

tl::unexpected<std::string> cannot(std::string_view action, const std::string& path) {
  return tl::unexpected(fmt::format("cannot {} {}: {}", action, path, error_text(errno)));
}

Descriptor open_private(const std::string& path, int flags = 0) {
  return Descriptor(
      open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, S_IRUSR | S_IWUSR));
}

// A worker that was killed a moment ago may still hold the lock.
bool lock_with_retries(const Descriptor& file) {
  constexpr int kTries = 20;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) {
      return true;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return false;
}

}  // namespace

tl::expected<std::string, std::string> read_small_file(const std::string& path) {
  constexpr std::size_t kMaxBytes = std::size_t{4} << 20U;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t size = 1; size != 0;) {
    size = file ? TEMP_FAILURE_RETRY(read(file.get(), block.data(), block.size())) : -1;
    if (size < 0) {
      return cannot("read", path);
    }
    if (text.append(block.data(), size).size() > kMaxBytes) {
      return tl::unexpected(path + " is over 4 MiB");
    }
  }
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string store_path(const std::string& folder) { return folder + "/snipgate.db"; }

tl::expected<Descriptor, std::string> lock_out_worker(const std::string& store) {
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::canonical(store, ignored);
  const std::string folder = file.parent_path().string();
  Descriptor lock(
      file == store_path(folder) ? open((folder + "/lock").c_str(), O_RDONLY | O_CLOEXEC) : -1);
  if (lock && !lock_with_retries(lock)) {
    return tl::unexpected<std::string>("a worker is using it; stop that first");
  }
  return lock;
}

tl::expected<StateFolder, std::string> StateFolder::claim(const std::string& path, bool is_shared) {
  StateFolder folder;
  std::error_code ignored;
  std::filesystem::path absolute = std::filesystem::absolute(path, ignored).lexically_normal();
  absolute = absolute.has_filename() ? absolute : absolute.parent_path();
  folder.path_ = absolute.string();
  std::filesystem::create_directories(absolute.parent_path(), ignored);
  if (mkdir(folder.path_.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    return cannot("make", folder.path_);
  }
  for (int number = 1; is_shared; ++number) {
    folder.lock_ = open_private(fmt::format("{}/lock-{}", folder.path_, number));
    if (folder.lock_ && flock(folder.lock_.get(), LOCK_EX | LOCK_NB) == 0) {
      return folder;
    }
    if (errno != EWOULDBLOCK) {
      return cannot("write in", folder.path_);
    }
  }
  folder.lock_ = open_private(folder.path_ + "/lock");
  if (!folder.lock_) {
    return cannot("write in", folder.path_);
  }
  if (!lock_with_retries(folder.lock_)) {
    return tl::unexpected(
        fmt::format("another worker uses {}; give each its own --state", folder.path_));
  }
  // Another user could have created the file first, if the folder is writable. SQLite gives its
  // journal the mode of the store.
  const Descriptor store = open_private(store_path(folder.path_));
  if (!store || fchmod(store.get(), S_IRUSR | S_IWUSR) != 0) {
    return cannot("keep private", store_path(folder.path_));
  }
  return folder;
}

tl::expected<std::string, std::string> StateFolder::token_file(const std::string& name) const {
  std::string path = path_ + "/" + name;
  const Descriptor file = open_private(path);
  struct stat status {};
  if (!file || flock(file.get(), LOCK_EX) != 0 || fstat(file.get(), &status) != 0) {
    return cannot("open", path);
  }
  if (status.st_uid != geteuid()) {
    return tl::unexpected(path + " belongs to another user");
  }
  const std::string token = random_name(32) + "\n";
  if (fchmod(file.get(), S_IRUSR | S_IWUSR) != 0 ||
      (status.st_size == 0 && (write(file.get(), token.data(), token.size()) != std::ssize(token) ||
                               fsync(file.get()) != 0))) {
    return cannot("write", path);
  }
  return path;
}

// A copy of the folder has the id of a worker that may be alive, so the id is written with what
// tells this very file. If this fails, the next worker waits for this one's lease to end.
std::string StateFolder::replace_worker_id(const std::string& id) const {
  struct stat status {};
  const auto boot = read_small_file("/proc/sys/kernel/random/boot_id");
  if (!boot || fstat(lock_.get(), &status) != 0) {
    return "";
  }
  const std::string place = fmt::format(" {} {} {}", status.st_dev, status.st_ino, *boot);
  std::string last;
  read_some(lock_, last);
  const std::string line = id + place;
  return ftruncate(lock_.get(), 0) == 0 && pwrite(lock_.get(), line.data(), line.size(), 0) > 0 &&
                 last.size() == line.size() && last.ends_with(place)
             ? last.substr(0, id.size())
             : "";
}

}  // namespace snipgate::worker
