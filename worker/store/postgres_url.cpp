#include "worker/store/postgres_url.h"

#include <fmt/format.h>

#include <map>
#include <memory>

#include "worker/store/libpq.h"

namespace snipgate::worker {

tl::expected<PostgresUrl, std::string> parse_postgres_url(std::string text) {
  const auto malformed = [](std::string_view cause) {
    return tl::unexpected(fmt::format(
        "the store's URL {}; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with `@`, `/`, "
        "`?` and `%` in the password as %40, %2F, %3F and %25",
        cause));
  };
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  if (!text.starts_with("postgresql://") && !text.starts_with("postgres://")) {
    return malformed("does not start with postgresql://");
  }
  // libpq would take the rest of such a password for the host or the database, and name it.
  const std::size_t last_at = text.rfind('@');
  if (last_at != std::string::npos && text.find_first_of("@/?", text.find("//") + 2) != last_at) {
    return malformed("has an `@` after another, or after a `/` or `?`");
  }
  const Libpq* pq = load_libpq();
  if (pq == nullptr) {
    return tl::unexpected(kMissingLibpq);
  }
  // Its own message would quote the URL.
  const std::unique_ptr<PQconninfoOption, decltype(pq->free_options)> options(
      pq->parse_options(text.c_str(), nullptr), pq->free_options);
  if (!options) {
    return malformed("has a stray `%`, or an option that libpq does not know");
  }
  std::map<std::string, std::string> given;
  for (const PQconninfoOption* it = options.get(); it->keyword != nullptr; ++it) {
    given[it->keyword] = it->val != nullptr ? it->val : "";
  }
  if (given["port"].find_first_not_of("0123456789,") != std::string::npos) {
    return malformed("has a port that is not a number");
  }
  if ((given["user"] + given["host"] + given["dbname"]).find('=') != std::string::npos) {
    return malformed("has options that no `?` starts");
  }
  return PostgresUrl{std::move(text),
                     fmt::format("postgresql://{}{}{}/{}", given["host"],
                                 given["port"].empty() ? "" : ":", given["port"], given["dbname"])};
}

}  // namespace snipgate::worker
