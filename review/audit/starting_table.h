// A first reviewed file for a library that has none.
#pragma once

#include <string>
#include <vector>

#include "review/audit/crawl.h"

namespace snipgate::review {

// The text of libraries/NAME.toml. It refuses all that an audit of the module would report, so that
// a review starts from a closed table and opens what is harmless.
tl::expected<std::string, Failure> starting_table(const std::string& module,
                                                  const std::vector<executor::Runtime>& runtimes,
                                                  const Watcher& watcher);

}  // namespace snipgate::review
