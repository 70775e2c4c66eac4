// Writes what a run returned into the folder of --out.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "snipgate/result.h"
#include "snipgate/runner.h"

namespace snipgate::cli {

struct OutputFiles {
  std::vector<std::filesystem::path> written;
  // A file that cannot be written does not hold up the rest.
  std::vector<Error> errors;
};

// The snippet names its artifacts, so none is written through a link or over one of `originals`.
OutputFiles write_output_files(const RunResult& result, const std::filesystem::path& folder,
                               const std::vector<std::string>& originals);

}  // namespace snipgate::cli
