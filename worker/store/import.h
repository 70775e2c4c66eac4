// Copies SQLite stores into PostgreSQL. See docs/reference/store.md#moving-from-sqlite.
#pragma once

#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "worker/store/postgres_url.h"

namespace snipgate::worker {

// Each path is a state folder or an SQLite file, which stays as it is. Either all are copied or
// none. It gives a report for a person, or an error message.
tl::expected<std::string, std::string> import_stores(const std::vector<std::string>& paths,
                                                     const PostgresUrl& url);

}  // namespace snipgate::worker
