// Turns the formats of policies/README.md into a TableImage.
#pragma once

#include <span>
#include <string>
#include <tl/expected.hpp>

#include "analyzer/policy/catalog.h"
#include "analyzer/policy/table_image.h"

namespace snipgate {

// Each path ends in "libraries/NAME.toml" or "members/NAME.toml". A table may bring another of
// these files, or one of `others`. An error names the file and the line.
tl::expected<std::string, std::string> compile_tables(std::span<const DataFile> files,
                                                      std::span<const TableHeading> others);

}  // namespace snipgate
