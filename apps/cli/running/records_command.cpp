// `snipgate records`: lists or exports a worker's records.
#include "apps/cli/console.h"
#include "worker/store/store.h"

namespace snipgate::cli {

Exit records_command(const Arguments& arguments) {
  const auto& flags = arguments.settings;
  const auto store = worker::load_settings(flags).and_then([&](worker::Settings settings) {
    // A flag comes before a variable or the file.
    if (flags.contains("state") && !flags.contains("store")) {
      settings.store.clear();
    }
    return worker::store_address(settings);
  });
  if (!store) {
    return print_error(store.error());
  }
  Exit status = Exit::kOk;
  const std::optional<std::string> error = worker::export_records(
      *store, arguments.records, arguments.format_name, [&status](std::string_view text) {
        status = print(text, Exit::kOk);
        return status == Exit::kOk;
      });
  return error ? print_error(*error) : status;
}

}  // namespace snipgate::cli
