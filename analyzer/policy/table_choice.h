// Which tables are in play under a policy.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzer/policy/table_image.h"

namespace snipgate {

// For each of `tables`, whether it is in play beside all of `own`, under a policy that allows these
// paths and grants these capabilities.
std::vector<bool> tables_in_play(std::span<const TableHeading> tables,
                                 std::span<const TableHeading> own,
                                 const std::vector<std::string>& paths,
                                 const std::vector<std::string>& capabilities);

}  // namespace snipgate
