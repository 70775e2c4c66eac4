// The options of `serve`, `records` and `import-store`.
#include <algorithm>

#include "apps/cli/arguments/options.h"
#include "worker/config/settings.h"

namespace snipgate::cli {
namespace {

// The value stays text: the worker parses it, as it does its variables and its file.
void add_setting(CLI::App& command, Arguments& arguments, const worker::SettingHelp& setting) {
  std::string flag = "--" + setting.key;
  std::ranges::replace(flag, '_', '-');
  const auto keep = [&arguments, key = setting.key](const CLI::results_t& values) {
    arguments.settings[key] = values.back();
    return true;
  };
  command.add_option(flag == "--profiles" ? "--profiles,--profile" : flag, keep, setting.text)
      ->type_name(setting.value_name);
}

void add_records(CLI::App& app, Arguments& arguments) {
  CLI::App& records = add_command(app, arguments, "records", records_command,
                                  "List or export a worker's records of runs");
  add_setting(records, arguments, {"state", "DIR", "The worker's folder (default: as for serve)"});
  add_setting(records, arguments, {"store", "URL", "The workers' PostgreSQL database, instead"});
  add_setting(records, arguments,
              {"config", "FILE", "The worker's settings, for their `state` or `store`"});
  add_format(records, arguments, {"text", "json", "jsonl", "csv"});
  worker::RecordFilter& filter = arguments.records;
  // An unset shell variable must not quietly export every caller's records.
  const auto is_given = [](const std::string& text) {
    return std::string(text.empty() ? "is empty" : "");
  };
  records.add_option("--caller", filter.caller, "Only this caller's")
      ->check(is_given)
      ->type_name("NAME");
  records.add_option("--job", filter.job_id, "Only those with this job id")
      ->check(is_given)
      ->type_name("ID");
  records.add_option("--status", filter.status, "Only those that ended so")
      ->check(CLI::IsMember(std::vector<std::string>(kStatusNames.begin(), kStatusNames.end())))
      ->type_name("S");
  records.add_option("--since", filter.since, "From this day or moment on, in UTC")
      ->check(is_given)
      ->type_name("TIME");
  records.add_option("--until", filter.until, "Before this day or moment")
      ->check(is_given)
      ->type_name("TIME");
  records.add_option("--last", filter.last, "Of those, the newest so many")
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{INT32_MAX}).description(""))
      ->type_name("N");
}

void add_import_store(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, arguments, "import-store", import_store_command,
                                  "Copy workers' SQLite stores into PostgreSQL");
  command
      .add_option("PATH", arguments.paths,
                  "The state folder of a stopped worker, or its SQLite file")
      ->required();
  add_setting(command, arguments, {"store", "URL", "The database (default: SNIPGATE_STORE)"});
  add_setting(command, arguments, {"config", "FILE", "The workers' settings, for their `store`"});
}

}  // namespace

void add_worker_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& serve = add_command(app, arguments, "serve", serve_command,
                                "Check and run snippets over HTTP, with budgets and records");
  for (const worker::SettingHelp& setting : worker::describe_settings()) {
    add_setting(serve, arguments, setting);
  }
  serve.footer(
      "A flag is also a variable, such as SNIPGATE_MAX_BODY_MIB, and a key of the file.\n"
      "The token is SNIPGATE_TOKEN; without it, one is generated in the state folder.");
  add_records(app, arguments);
  add_import_store(app, arguments);
}

}  // namespace snipgate::cli
