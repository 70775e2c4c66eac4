#include "apps/cli/running/output_files.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "apps/cli/files.h"

namespace snipgate::cli {
namespace {

std::optional<Error> make_subfolders(std::filesystem::path folder,
                                     const std::filesystem::path& name) {
  for (const std::filesystem::path& part : name.parent_path()) {
    folder /= part;
    std::error_code ignored;
    if (std::filesystem::is_symlink(folder, ignored)) {
      return Error{"will not write through the link " + folder.string()};
    }
    if (std::optional<Error> error = prepare_folder(folder)) {
      return error;
    }
  }
  return std::nullopt;
}

// out.csv and result.json get another name if an artifact has theirs.
std::string free_name(const RunResult& result, std::string stem, std::string_view extension) {
  const auto takes = [&](const Artifact& artifact) {
    return *std::filesystem::path(artifact.name).begin() == stem + std::string(extension);
  };
  while (std::ranges::any_of(result.artifacts, takes)) {
    stem += "_";
  }
  return stem.append(extension);
}

}  // namespace

OutputFiles write_output_files(const RunResult& result, const std::filesystem::path& folder,
                               const std::vector<std::string>& originals) {
  OutputFiles files;
  const auto write = [&](const std::string& name, std::string_view content) {
    const std::filesystem::path target = folder / name;
    const auto is_target = [&target](const std::string& original) {
      std::error_code ignored;
      return std::filesystem::equivalent(original, target, ignored);
    };
    std::optional<Error> error =
        std::ranges::any_of(originals, is_target)
            ? Error{"will not replace " + target.string() + ", which this run was given"}
            : make_subfolders(folder, name);
    error = error ? error : replace_file(target, content);
    error ? files.errors.push_back(*error) : files.written.push_back(target);
  };
  if (result.table) {
    write(free_name(result, "out", ".csv"), result.table->spreadsheet_csv());
  }
  if (result.result) {
    write(free_name(result, "result", ".json"), *result.result + "\n");
  }
  for (const Artifact& artifact : result.artifacts) {
    write(artifact.name, artifact.content);
  }
  return files;
}

}  // namespace snipgate::cli
