// The URL of a store in PostgreSQL. It may hold a password, so no message repeats any of it but the
// host, the port and the database.
#pragma once

#include <string>
#include <tl/expected.hpp>

namespace snipgate::worker {

struct PostgresUrl {
  std::string secret;
  // For messages and the log.
  std::string shown;
};

tl::expected<PostgresUrl, std::string> parse_postgres_url(std::string text);

}  // namespace snipgate::worker
