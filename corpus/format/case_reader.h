// Reads case files. An error names the file, the line and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "corpus/format/case.h"

namespace snipgate::corpus {

tl::expected<Case, std::string> read_case(std::string_view text, const std::string& path);

// Each gives the cases by class, and then by id. The error has a line for each faulty file.
tl::expected<std::vector<Case>, std::string> built_in_cases();
// Each place is one file, or a folder that stands for the `.toml` files beneath it, hidden ones
// apart.
tl::expected<std::vector<Case>, std::string> cases_at(
    const std::vector<std::filesystem::path>& places);

}  // namespace snipgate::corpus
