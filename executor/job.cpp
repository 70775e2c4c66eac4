#include "executor/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/file_names.h"

namespace snipgate::executor {

std::optional<std::string> error_in_files(const Job& job) {
  const WorkspaceLimits& limits = job.limits.workspace;
  if (!job.files.empty() && limits.bytes == 0) {
    return "the policy gives the snippet no workspace";
  }
  std::set<std::string_view> names;
  std::uint64_t bytes = 0;
  for (const SuppliedFile& file : job.files) {
    if (!is_plain_path(file.name)) {
      return fmt::format(
          "the name of file {} is not plain (parts of 1 to {} bytes of UTF-8 with `/` between "
          "them, without backslashes or control characters, a leading `-`, or a `.` or space at "
          "either end)",
          names.size() + 1, kLongestName);
    }
    if (!names.insert(file.name).second) {
      return fmt::format("two are named `{}`", file.name);
    }
    bytes += workspace_bytes_for(file.content.size());
  }
  std::set<std::string_view> folders;
  for (const std::string_view name : names) {
    constexpr std::ptrdiff_t kDeepest = 32;
    constexpr std::size_t kLongestPath = 1024;
    if (std::ranges::count(name, '/') > kDeepest || name.size() > kLongestPath) {
      return fmt::format("a name has over {} folders or {} bytes", kDeepest, kLongestPath);
    }
    for (std::size_t slash = 0; (slash = name.find('/', slash + 1)) != std::string_view::npos;) {
      if (names.contains(*folders.insert(name.substr(0, slash)).first)) {
        return fmt::format("`{}` names both a file and a folder", name.substr(0, slash));
      }
    }
  }
  if (names.size() + folders.size() > limits.files) {
    return fmt::format("they are over the workspace's cap of {} files", limits.files);
  }
  if (bytes > limits.bytes) {
    return fmt::format("they are over the workspace's cap of {} bytes", limits.bytes);
  }
  return std::nullopt;
}

}  // namespace snipgate::executor
