// Writes case files.
#pragma once

#include <filesystem>
#include <string>
#include <tl/expected.hpp>

#include "corpus/format/case.h"

namespace snipgate::corpus {

// The text that `read_case` gives this case for, apart from its id and path.
std::string write_case(const Case& it);

// Writes ID.toml beneath `folder`, and gives its path. It replaces nothing: where that name has
// another content, it takes ID-2.toml, and so on.
tl::expected<std::filesystem::path, std::string> save_case(const Case& it,
                                                           const std::filesystem::path& folder);

}  // namespace snipgate::corpus
