#include "api/render/repository_path.h"

#include <filesystem>

#include "base/environment.h"

namespace snipgate {
namespace {

// Empty if there is none.
std::filesystem::path work_tree_around(std::filesystem::path folder) {
  std::error_code ignored;
  while (!std::filesystem::exists(folder / ".git", ignored)) {
    if (!folder.has_relative_path()) {
      return {};
    }
    folder = folder.parent_path();
  }
  return folder;
}

}  // namespace

std::string repository_path(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path working = fs::current_path(ignored);
  const fs::path written = (working / path).lexically_normal();
  const fs::path resolved = fs::weakly_canonical(working / path, ignored);
  const fs::path workspace =
      fs::weakly_canonical(environment_variable("GITHUB_WORKSPACE").value_or(""), ignored);
  for (const fs::path& top :
       {work_tree_around(working), workspace, work_tree_around(resolved), working}) {
    for (const fs::path& file : {resolved, written}) {
      const fs::path inside = file.lexically_relative(top);
      if (!inside.empty() && *inside.begin() != "..") {
        return inside.string();
      }
    }
  }
  return written.string();
}

}  // namespace snipgate
