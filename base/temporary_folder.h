// A private folder that is removed, with its contents, when it goes out of scope.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace snipgate {

class TemporaryFolder {
 public:
  // TMPDIR if it is an absolute path, or else /tmp.
  static std::filesystem::path default_parent() {
    const char* setting = secure_getenv("TMPDIR");
    return setting != nullptr && *setting == '/' ? setting : "/tmp";
  }

  explicit TemporaryFolder(const std::string& prefix,
                           const std::filesystem::path& parent = default_parent()) {
    std::string name = parent / (prefix + "XXXXXX");
    if (mkdtemp(name.data()) != nullptr) {
      std::error_code ignored;
      path_ = std::filesystem::canonical(name, ignored);
    }
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  // Without links. Empty if the folder could not be made; the constructor then leaves errno set.
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace snipgate
