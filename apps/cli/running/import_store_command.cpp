// `snipgate import-store`: copies workers' SQLite stores into PostgreSQL.
#include "apps/cli/console.h"
#include "worker/store/import.h"
#include "worker/store/store.h"

namespace snipgate::cli {

Exit import_store_command(const Arguments& arguments) {
  const auto store = worker::load_settings(arguments.settings).and_then(worker::store_address);
  if (!store) {
    return print_error(store.error());
  }
  if (!store->url) {
    return print_error("name the PostgreSQL database, with SNIPGATE_STORE or --store");
  }
  const auto report = worker::import_stores(arguments.paths, *store->url);
  return report ? print(*report, Exit::kOk) : print_error(report.error());
}

}  // namespace snipgate::cli
