// The options for recorded model outputs.
#include <charconv>

#include "apps/cli/arguments/options.h"
#include "apps/cli/arguments/reading.h"
#include "prompts/extract/file_kind.h"

namespace snipgate::cli {
namespace {

// "0.9" or "90%".
std::optional<double> rate_in(std::string_view text) {
  const bool is_percentage = text.ends_with('%');
  text.remove_suffix(is_percentage ? 1 : 0);
  double rate = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), rate);
  rate /= is_percentage ? 100 : 1;
  const bool is_number = error == std::errc() && end == text.data() + text.size();
  return is_number && rate >= 0 && rate <= 1 ? std::optional(rate) : std::nullopt;
}

std::string reject_unless_rate(const std::string& text) {
  return rate_in(text) ? "" : "`" + text + "` is not a rate from 0 to 1, such as 0.9 or 90%";
}

CLI::Option* add_rate(CLI::App& command, const std::string& name, std::optional<double>& rate,
                      const std::string& help) {
  return command
      .add_option_function<std::string>(
          name, [&rate](const std::string& text) { rate = rate_in(text); }, help)
      ->check(reject_unless_rate)
      ->type_name("RATE");
}

constexpr const char* kOutputsGroup = "Recorded model outputs";

std::vector<CLI::Option*> add_record_options(CLI::App& command, OutputOptions& outputs) {
  return {add_text(command, "--field", outputs.field, "PATH",
                   "Where each line has the reply, as in choices.0.text (default: by its shape)")
              ->group(kOutputsGroup),
          add_list(command, "--skip-tool", outputs.skipped_tools, "NAME",
                   "Leave out the calls of a tool that runs no Python")
              ->group(kOutputsGroup)};
}

}  // namespace

std::vector<CLI::Option*> add_reading_options(CLI::App& command, Arguments& arguments) {
  std::vector<CLI::Option*> options = add_record_options(command, arguments.outputs);
  options.push_back(
      command
          .add_option("--as", arguments.kind, "How to read each file (default: by its extension)")
          ->check(CLI::IsMember(prompts::kind_names()))
          ->type_name("KIND"));
  return options;
}

void add_output_options(CLI::App& check, OutputOptions& outputs) {
  add_record_options(check, outputs);
  CLI::Option* baseline = nullptr;
  for (CLI::Option* option :
       {add_rate(check, "--min-rate", outputs.min_rate, "Fail if a smaller share is approved"),
        baseline = add_text(check, "--baseline", outputs.baseline, "FILE",
                            "Fail if the rate is below the one stored there"),
        add_rate(check, "--tolerance", outputs.tolerance, "The fall that --baseline accepts")
            ->needs(baseline),
        add_text(check, "--write-baseline", outputs.write_baseline, "FILE",
                 "Store the rate, unless the check fails")}) {
    option->group(kOutputsGroup);
  }
}

}  // namespace snipgate::cli
