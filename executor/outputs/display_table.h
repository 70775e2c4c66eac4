// Builds the HTML of a displayed table from the texts of its cells, so that no markup is the
// child's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace snipgate::executor {

// The fields of `table` are four numbers and then the rows that are shown, each a list of cells.
// The numbers: the rows and the columns of the whole table, the rows that are headers, and the
// columns that are its index. Gives nothing for any other bytes.
std::optional<std::string> table_as_html(std::string_view table);

}  // namespace snipgate::executor
