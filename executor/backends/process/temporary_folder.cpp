#include "executor/backends/process/temporary_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "executor/backends/process/folder_tree.h"

namespace snipgate::executor {
namespace {

constexpr std::string_view kRandomPart = "XXXXXX";

void remove_abandoned(const std::string& path, std::string_view prefix,
                      const FolderCleaner& clean) {
  const Descriptor site(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  visit_names(site, [&](const char* entry) {
    const std::string_view name = entry;
    if (name.starts_with(prefix) && name.size() == prefix.size() + kRandomPart.size()) {
      const TemporaryFolder found{path + '/' + entry, open_subfolder(site, entry)};
      struct stat status {};
      if (fstat(found.folder.get(), &status) == 0 && status.st_uid == geteuid() &&
          (status.st_mode & ACCESSPERMS) == S_IRWXU &&
          flock(found.folder.get(), LOCK_EX | LOCK_NB) == 0 && clean(found)) {
        unlinkat(site.get(), entry, AT_REMOVEDIR);
      }
    }
    return true;
  });
}

}  // namespace

std::optional<TemporaryFolder> make_temporary_folder(std::string site, std::string_view prefix,
                                                     const FolderCleaner& clean) {
  if (site.empty()) {
    const char* setting = secure_getenv("TMPDIR");
    site = setting != nullptr && *setting == '/' ? setting : "/tmp";
  }
  remove_abandoned(site, prefix, clean);
  // Until it is locked, another process may take a new folder for abandoned.
  constexpr int kAttempts = 16;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    std::string path = fmt::format("{}/{}{}", site, prefix, kRandomPart);
    if (mkdtemp(path.data()) == nullptr) {
      return std::nullopt;
    }
    Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (folder && flock(folder.get(), LOCK_EX | LOCK_NB) == 0 && access(path.c_str(), F_OK) == 0) {
      return TemporaryFolder{std::move(path), std::move(folder)};
    }
    const int error = errno;
    rmdir(path.c_str());
    errno = error;
  }
  return std::nullopt;
}

}  // namespace snipgate::executor
