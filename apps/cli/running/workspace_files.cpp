#include "apps/cli/running/workspace_files.h"

#include <algorithm>
#include <filesystem>

#include "base/file_names.h"

namespace snipgate::cli {
namespace {

namespace fs = std::filesystem;

using WorkspaceFiles = tl::expected<std::vector<WorkspaceFile>, Error>;

tl::unexpected<Error> unusable(const fs::path& path, const std::string& cause) {
  return tl::unexpected(Error{"cannot use " + path.string() + ": " + cause});
}

WorkspaceFiles files_under(const fs::path& folder, const fs::path& name,
                           const std::optional<std::string>& out) {
  std::vector<WorkspaceFile> found;
  std::error_code code;
  for (fs::recursive_directory_iterator entry(folder, code), end; !code && entry != end;
       entry.increment(code)) {
    const fs::path& path = entry->path();
    std::error_code ignored;
    if (path.filename().string().starts_with('.') || (out && fs::equivalent(path, *out, ignored))) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink(ignored)) {
      // Whoever filled the folder could choose any file of this machine.
      return unusable(path,
                      "it is a link; to supply what it leads to, give it a --file of its own");
    } else if (entry->is_other(ignored)) {
      return unusable(path, "it is neither a file nor a folder");
    } else if (!entry->is_directory(ignored)) {
      found.push_back({(name / path.lexically_relative(folder)).lexically_normal(), path});
    }
  }
  if (code || found.empty()) {
    return unusable(folder, code ? "not all of it can be listed: " + code.message()
                                 : "the folder has no files, or only hidden ones");
  }
  std::ranges::sort(found, {}, &WorkspaceFile::name);
  return found;
}

// `word` is PATH or NAME=PATH.
WorkspaceFiles files_for(const std::string& word, const std::optional<std::string>& out) {
  std::error_code ignored;
  const std::size_t sign = word.find('=');
  // A path may have the sign too, as in year=2031/part.parquet.
  const bool has_name = sign != std::string::npos && !fs::exists(word, ignored);
  const fs::path path = has_name ? word.substr(sign + 1) : word;
  const fs::path given = fs::path(has_name ? word.substr(0, sign) : "").lexically_normal();
  if (path != "-" && fs::is_directory(path, ignored)) {
    const fs::path own = (path / "").lexically_normal().parent_path().filename();
    return files_under(path, has_name ? given : own == ".." ? "." : own, out);
  }
  if (has_name && path != "-" && !fs::exists(path, ignored)) {
    return unusable(word, "there is no such file, nor one called " + path.string());
  }
  const bool names_folder = !given.has_filename() || given == ".";
  return std::vector<WorkspaceFile>{
      {(names_folder ? given / path.filename() : given).lexically_normal(), path}};
}

}  // namespace

WorkspaceFiles workspace_files(const Arguments& arguments) {
  std::vector<WorkspaceFile> all;
  for (const std::string& word : arguments.files) {
    const WorkspaceFiles some = files_for(word, arguments.out);
    if (!some) {
      return some;
    }
    all.insert(all.end(), some->begin(), some->end());
  }
  for (const WorkspaceFile& file : all) {
    if (!is_plain_path(file.name)) {
      return unusable(file.path,
                      "`" + file.name +
                          "` cannot be its name in the workspace, where a path is relative, and no "
                          "part of it starts with `-`, has a `.` or a space at either end, or has "
                          "a control character; choose another with --file NAME=PATH");
    }
  }
  return all;
}

}  // namespace snipgate::cli
