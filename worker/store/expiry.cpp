#include "worker/store/expiry.h"

#include <fmt/format.h>

#include "worker/store/workspaces.h"

namespace snipgate::worker {
namespace {

// Each caller's go under its own lock, since deleting an answer changes its budget.
void delete_oldest(Store& store, std::string_view table, std::string_view key,
                   std::string_view time, std::int64_t age_ms) {
  const std::string expired = fmt::format(
      "FROM (SELECT {1}, caller FROM {0} WHERE {2} < ? ORDER BY {2} LIMIT 500) AS oldest", table,
      key, time);
  const Connection database = store.connect();
  const std::int64_t before = database->number("SELECT now_ms()") - age_ms;
  for (const std::string& caller : database->texts("SELECT DISTINCT caller " + expired, {before})) {
    Transaction transaction(*database, caller);
    database->run(fmt::format("DELETE FROM {0} WHERE {1} IN (SELECT {1} {2} WHERE caller = ?)",
                              table, key, expired),
                  {before, caller});
    transaction.commit();
  }
}

void delete_expired_workspaces(Database& database) {
  for (const std::string& caller : StoredWorkspace::callers_with_expired(database)) {
    Transaction transaction(database, caller);
    StoredWorkspace::remove_expired(database, caller);
    transaction.commit();
  }
}

}  // namespace

void delete_expired_rows(Store& store, const Settings& settings) {
  delete_expired_workspaces(*store.connect());
  delete_oldest(store, "answers", "record", "stored_ms", settings.answer_seconds * 1000);
  if (settings.record_days > 0) {
    delete_oldest(store, "records", "id", "finished_ms", settings.record_days * 86'400'000);
  }
}

}  // namespace snipgate::worker
