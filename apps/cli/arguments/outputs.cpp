// The options for recorded model outputs.
#include <charconv>

#include "apps/cli/arguments/options.h"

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

}  // namespace

void add_output_options(CLI::App& check, OutputOptions& outputs) {
  CLI::Option* baseline = nullptr;
  for (CLI::Option* option :
       {add_text(check, "--field", outputs.field, "PATH",
                 "Where each line has the reply, as in choices.0.text (default: by its shape)"),
        add_rate(check, "--min-rate", outputs.min_rate, "Fail if a smaller share is approved"),
        baseline = add_text(check, "--baseline", outputs.baseline, "FILE",
                            "Fail if the rate is below the one stored there"),
        add_rate(check, "--tolerance", outputs.tolerance, "The fall that --baseline accepts")
            ->needs(baseline),
        add_text(check, "--write-baseline", outputs.write_baseline, "FILE",
                 "Store the rate, unless the check fails")}) {
    option->group("Recorded model outputs");
  }
}

}  // namespace snipgate::cli
