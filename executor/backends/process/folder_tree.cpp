#include "executor/backends/process/folder_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "base/file_names.h"

namespace snipgate::executor {
namespace {

// Measuring holds a descriptor for each level. harness/workspace.py has the same bound.
constexpr int kDeepestFolder = 32;

class FolderMeasure {
 public:
  explicit FolderMeasure(const WorkspaceLimits& limits) : limits_(limits) {}

  std::optional<ErrorCode> add(const Descriptor& folder, int depth) {
    std::optional<ErrorCode> passed;
    const bool listed = folder && visit_names(folder, [&](const char* name) {
                          passed = add_entry(folder, name, depth);
                          return !passed;
                        });
    // The snippet may have removed it meanwhile. Otherwise, what is not seen is not within the
    // caps.
    const bool gone = errno == ENOENT || errno == ENOTDIR;
    return listed || passed || gone ? passed : ErrorCode::kSandboxLost;
  }

 private:
  std::optional<ErrorCode> add_entry(const Descriptor& folder, const char* name, int depth) {
    struct stat status {};
    if (fstatat(folder.get(), name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
      // The snippet has removed it meanwhile.
      return std::nullopt;
    }
    if (++files_ > limits_.files || (S_ISDIR(status.st_mode) && depth == kDeepestFolder)) {
      return ErrorCode::kWorkspaceFiles;
    }
    if (S_ISDIR(status.st_mode)) {
      return add(open_subfolder(folder, name), depth + 1);
    }
    // By its length, so that holes count: a shared mapping could fill them at any time.
    bytes_ += workspace_bytes_for(status.st_size);
    return bytes_ > limits_.bytes ? std::optional(ErrorCode::kWorkspaceBytes) : std::nullopt;
  }

  WorkspaceLimits limits_;
  std::uint64_t bytes_ = 0;
  std::uint64_t files_ = 0;
};

// A folder on the way down, from which all but these subfolders are gone.
struct FolderLevel {
  struct stat identity {};
  std::vector<std::string> subfolders;
};

bool remove_files(const Descriptor& folder, std::vector<FolderLevel>& levels) {
  FolderLevel& level = levels.emplace_back();
  return fstat(folder.get(), &level.identity) == 0 &&
         level.identity.st_dev == levels.front().identity.st_dev &&
         visit_names(folder, [&](const char* name) {
           if (unlinkat(folder.get(), name, 0) == 0) {
             return true;
           }
           const bool is_folder = errno == EISDIR;
           level.subfolders.emplace_back(name);
           return is_folder;
         });
}

bool is_same_folder(const Descriptor& folder, const struct stat& identity) {
  struct stat status {};
  return fstat(folder.get(), &status) == 0 && status.st_dev == identity.st_dev &&
         status.st_ino == identity.st_ino;
}

}  // namespace

Descriptor open_subfolder(const Descriptor& folder, const char* name) {
  return Descriptor(openat(folder.get(), name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

bool visit_names(const Descriptor& folder, const std::function<bool(const char*)>& visit) {
  // Opened anew, for a position of its own.
  const int number = openat(folder.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(number < 0 ? nullptr : fdopendir(number),
                                                    &closedir);
  if (!listing) {
    Descriptor(number).close();
    return false;
  }
  while (true) {
    errno = 0;
    const dirent* entry = readdir(listing.get());  // NOLINT(concurrency-mt-unsafe): our own stream
    if (entry == nullptr) {
      return errno == 0;
    }
    const std::string_view name = entry->d_name;
    if (name != "." && name != ".." && !visit(entry->d_name)) {
      return false;
    }
  }
}

std::optional<ErrorCode> cap_passed_in(const Descriptor& folder, const WorkspaceLimits& limits) {
  return FolderMeasure(limits).add(folder, 0);
}

bool empty_folder(const Descriptor& folder) {
  std::vector<FolderLevel> levels;
  Descriptor current = open_subfolder(folder, ".");
  if (!remove_files(current, levels)) {
    return false;
  }
  while (levels.size() > 1 || !levels.back().subfolders.empty()) {
    if (!levels.back().subfolders.empty()) {
      current = open_subfolder(current, levels.back().subfolders.back().c_str());
      if (!remove_files(current, levels)) {
        return false;
      }
      continue;
    }
    levels.pop_back();
    FolderLevel& above = levels.back();
    // Had a folder been moved meanwhile, its `..` could lead anywhere.
    current = open_subfolder(current, "..");
    if (!is_same_folder(current, above.identity) ||
        unlinkat(current.get(), above.subfolders.back().c_str(), AT_REMOVEDIR) != 0) {
      return false;
    }
    above.subfolders.pop_back();
  }
  return visit_names(folder, [](const char*) { return false; });
}

}  // namespace snipgate::executor
