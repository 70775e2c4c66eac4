// The files that the command line names.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "apps/cli/commands.h"
#include "snipgate/result.h"

namespace snipgate::cli {

Result<Validator> load_validator(const Arguments& arguments);

// A file, or standard input for "-", up to `limit` bytes.
Result<std::string> read_source(const std::string& path, std::size_t limit);

// The path itself, or for a folder its `.py` files in order, hidden folders apart.
Result<std::vector<std::string>> list_sources(const std::string& path);

// Makes the folder if need be, and fails if nothing can be written there.
std::optional<Error> prepare_folder(const std::filesystem::path& folder);

// Replaces the file in one step, and never writes through a link.
std::optional<Error> replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace snipgate::cli
