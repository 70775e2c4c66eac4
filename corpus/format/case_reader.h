// Reads case files. An error names the file, the line and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "corpus/format/case.h"

namespace snipgate::corpus {

struct LoadedCases {
  std::vector<Case> cases;
  // What lies in the folders and was not read: other extensions, hidden names, links to folders.
  std::vector<std::string> unread_files;
};

tl::expected<Case, std::string> read_case(std::string_view text, const std::string& path);

// Each gives the cases by class, and then by id. The error has a line for each faulty file.
tl::expected<std::vector<Case>, std::string> built_in_cases();
// Each place is one file, or a folder that stands for the `.toml` files beneath it, hidden ones
// apart.
tl::expected<LoadedCases, std::string> load_cases(const std::vector<std::filesystem::path>& places,
                                                  bool with_built_in = false);

}  // namespace snipgate::corpus
