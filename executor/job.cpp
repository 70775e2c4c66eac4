#include "executor/job.h"

#include <fmt/format.h>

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
    if (!(job.keeps_files ? is_plain_path(file.name) : is_plain_name(file.name))) {
      return fmt::format(
          "the name of file {} is not plain (1 to {} bytes of UTF-8, without slashes or control "
          "characters, a leading `-`, or a `.` or space at either end)",
          names.size() + 1, kLongestName);
    }
    if (!names.insert(file.name).second) {
      return fmt::format("two are named `{}`", file.name);
    }
    bytes += workspace_bytes_for(file.content.size());
  }
  if (names.size() > limits.files) {
    return fmt::format("they are over the workspace's cap of {} files", limits.files);
  }
  if (bytes > limits.bytes) {
    return fmt::format("they are over the workspace's cap of {} bytes", limits.bytes);
  }
  return std::nullopt;
}

}  // namespace snipgate::executor
