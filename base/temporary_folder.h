// A private folder that is removed, with its contents, when it goes out of scope.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace snipgate {

class TemporaryFolder {
 public:
  // TMPDIR or /tmp, without links. Empty, with errno set, if there is no such folder.
  static std::filesystem::path default_parent() {
    std::error_code error;
    const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
    return error ? "" : std::filesystem::canonical(parent, error);
  }

  explicit TemporaryFolder(const std::string& prefix,
                           const std::filesystem::path& parent = default_parent()) {
    std::string name = parent / (prefix + "XXXXXX");
    if (!parent.empty() && mkdtemp(name.data()) != nullptr) {
      path_ = name;
    }
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  // Empty if the folder could not be made; the constructor then leaves errno set.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace snipgate
