// Chooses the API tables that are active under a policy.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzer/policy/table_image.h"

namespace snipgate {

// For each of `tables`, whether it is active under a policy that allows these paths and grants
// these capabilities. The user's tables, `own`, always are.
std::vector<bool> active_tables(std::span<const TableHeading> tables,
                                std::span<const TableHeading> own,
                                const std::vector<std::string>& paths,
                                const std::vector<std::string>& capabilities);

}  // namespace snipgate
