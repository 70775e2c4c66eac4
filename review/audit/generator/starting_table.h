// Writes a first table for a library that has none.
#pragma once

#include <string>
#include <vector>

#include "review/audit/crawler/crawl.h"

namespace snipgate::review {

// The text of libraries/NAME.toml. It refuses all that an audit of the module would report, so that
// a review starts from a closed table and opens what is harmless.
Expected<std::string> starting_table(const std::string& module,
                                     const std::vector<executor::Runtime>& runtimes,
                                     const ReviewObserver& observer);

}  // namespace snipgate::review
