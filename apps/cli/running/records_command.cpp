// `snipgate records`: lists or exports a worker's records.
#include "apps/cli/console.h"
#include "worker/config/settings.h"

namespace snipgate::cli {

Exit records_command(const Arguments& arguments) {
  const auto settings = worker::load_settings(arguments.settings);
  if (!settings) {
    return print_error(settings.error());
  }
  Exit status = Exit::kOk;
  const std::optional<std::string> error = worker::export_records(
      settings->state, arguments.records, arguments.format_name, [&status](std::string_view text) {
        status = print(text, Exit::kOk);
        return status == Exit::kOk;
      });
  return error ? print_error(*error) : status;
}

}  // namespace snipgate::cli
