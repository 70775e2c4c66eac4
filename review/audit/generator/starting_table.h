// Writes a first table for a library that has none.
#pragma once

#include <string>
#include <vector>

#include "review/audit/crawler/crawl.h"

namespace snipgate::review {

// The text of libraries/NAME.toml. It closes the leaks that an audit of the module would report,
// and checks the parameters that name a file. It refuses no call for a parameter's name alone.
Expected<std::string> starting_table(const std::string& module,
                                     const std::vector<executor::Runtime>& runtimes,
                                     const ReviewObserver& observer);

}  // namespace snipgate::review
