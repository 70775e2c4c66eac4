// Private folders on the host that a later start can clear away, if their owner has crashed.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace snipgate::executor {

struct TemporaryFolder {
  std::string path;
  // Holds the lock that marks it as in use.
  Descriptor folder;
};

// Gets an abandoned folder, and says whether it is now empty.
using FolderCleaner = std::function<bool(const TemporaryFolder&)>;

// In `site`, or else among the temporary files. First removes those with the same prefix that
// nobody has locked. Nothing leaves errno set.
std::optional<TemporaryFolder> make_temporary_folder(std::string site, std::string_view prefix,
                                                     const FolderCleaner& clean);

}  // namespace snipgate::executor
